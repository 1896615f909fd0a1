package statusfile

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
)

// later is ten minutes after the clean file's Last Updated.
func later() time.Time { return time.Date(2026, 3, 4, 22, 15, 0, 0, time.UTC) }

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func clean(tb testing.TB) string {
	data, err := os.ReadFile("testdata/clean.md")
	must(tb, err)
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func mustParse(tb testing.TB, text string) *File {
	tb.Helper()
	f, err := Parse([]byte(text))
	must(tb, err)
	return f
}

func replacing(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }

func rewriting(pattern, with string) func(string) string {
	return func(s string) string { return regexp.MustCompile(pattern).ReplaceAllString(s, with) }
}

func wide(order binary.AppendByteOrder, mark string) func(string) string {
	return func(s string) string {
		var out []byte
		for _, unit := range utf16.Encode([]rune(mark + s)) {
			out = order.AppendUint16(out, unit)
		}
		return string(out)
	}
}

func drifts() map[string]func(string) string {
	return map[string]func(string) string{
		"CRLF":              replacing("\n", "\r\n"),
		"CR":                replacing("\n", "\r"),
		"BOM":               func(s string) string { return "\ufeff" + s },
		"UTF-16LE":          wide(binary.LittleEndian, "\ufeff"),
		"UTF-16BE":          wide(binary.BigEndian, "\ufeff"),
		"Windows-1252":      replacing("—", "\x97"),
		"line above":        func(s string) string { return "Status: draft\n\n" + s },
		"front matter":      func(s string) string { return "---\nstatus: draft\n---\n" + s },
		"no final newline":  func(s string) string { return strings.TrimSuffix(s, "\n") },
		"letter case":       replacing("COMPLETE", "Completed", "PENDING", "pending", "IN_PROGRESS", "In Progress", "NOT_STARTED", "not started"),
		"done":              replacing("COMPLETE", "DONE"),
		"emoji beside":      replacing("COMPLETE", "✅ COMPLETE", "PENDING", "PENDING ⏳", "IN_PROGRESS", "🔄IN_PROGRESS"),
		"emoji alone":       replacing("COMPLETE", "✔️", "PENDING", "⬜", "IN_PROGRESS", "🔄", "SKIPPED", "⏭️"),
		"bold and code":     replacing("COMPLETE", "**COMPLETE**", "IN_PROGRESS", "`IN_PROGRESS`", "| migrate |", "| `migrate` |"),
		"trailing prose":    replacing("COMPLETE", "COMPLETE - failed checks fixed", "IN_PROGRESS", "IN_PROGRESS (nearly)"),
		"struck out":        replacing("COMPLETE", "~~BLOCKED~~ COMPLETE"),
		"colon outside":     replacing(":** ", "**: "),
		"plain fields":      replacing("- **", "", ":** ", ": "),
		"all bold fields":   rewriting(`(?m)^- \*\*(.*):\*\* (.*)$`, "**$1: $2**"),
		"no outer pipes":    rewriting(`(?m)^\| ?(.*?) ?\|$`, "$1"),
		"no delimiters":     rewriting(`(?m)^\|-.*\n`, ""),
		"blank lines":       replacing("\n| 3 |", "\n\n<!-- slow -->\n| 3 |"),
		"reordered columns": rewriting(`(?m)^\|([^|\n]*)\|([^|\n]*)\|([^|\n]*)\|([^|\n]*)\|([^|\n]*\|[^|\n]*\|.+)$`, "|$4|$3|$2|$1|$5"),
		"no number column":  rewriting(`(?m)^\|( [#\d] |---)\|`, "|"),
		"no Errors section": rewriting(`(?s)## Errors.*?\n\n`, ""),
		"missing headings":  replacing("## Summary\n", "", "## Steps\n", "", "## Sub-Step Detail\n", ""),
		"lower-case heads": func(s string) string {
			return regexp.MustCompile(`(?m)^(#|\| #).*`).ReplaceAllStringFunc(s, strings.ToLower)
		},
		"bold headings":    rewriting(`(?m)^##+ (.*)$`, "**$1**"),
		"deeper headings":  rewriting(`(?m)^#`, "##"),
		"leading zeros":    replacing("| 1 |", "| 01 |", "| 3 |", "| 03 |", "Step 3", "Step 03"),
		"hyphens":          replacing("—", "-"),
		"nothing":          replacing("| — ", "| "),
		"spaced timestamp": replacing("04T23", "04 23", "+02:00", " +0200"),
		"foreign sections": func(s string) string {
			return s + "\n## Scratch\n- **Status:** DONE\n\n| Status | Name |\n|--|--|\n| x | y |\n\n```\n## Steps\n```\n"
		},
	}
}

func TestCleanFile(t *testing.T) {
	f := mustParse(t, clean(t))
	got, err := json.Marshal(f.State())
	must(t, err)
	want := `{"agent":"migrator","feature":"billing","phase":"3","status":"IN_PROGRESS",
"started":"2026-03-04T23:50:00+02:00","lastUpdated":"2026-03-05T00:05:00+02:00","steps":[
{"number":1,"id":"survey","name":"Survey the schema","status":"COMPLETE","started":"2026-03-04T23:50:00+02:00",
"completed":"2026-03-04T23:58:10+02:00","notes":"14 tables | 2 views","subSteps":[]},
{"number":2,"id":"backup","name":"Take a backup","status":"SKIPPED","started":null,"completed":null,"notes":"Nightly one is fresh","subSteps":[]},
{"number":3,"id":"migrate","name":"Migrate tables","status":"IN_PROGRESS","started":"2026-03-04T23:58:10+02:00","completed":null,"notes":"Half way",
"subSteps":[{"name":"invoices","status":"COMPLETE","detail":"9,200 rows"},{"name":"refunds","status":"IN_PROGRESS","detail":""}]},
{"number":4,"id":"verify","name":"Verify row counts","status":"PENDING","started":null,"completed":null,"notes":"","subSteps":[]}],
"outputs":[{"file":"plan.md","status":"PARTIAL","detail":"Sections 1-2 of 4"},{"file":"report.md","status":"NOT_STARTED","detail":""}],
"errors":[],"decisions":[{"timestamp":"2026-03-05T00:01:30+02:00","decision":"Migrate in batches","reasoning":"One transaction locks too long"}]}`
	if diff := cmp.Diff(strings.ReplaceAll(want, "\n", ""), string(got)); diff != "" {
		t.Error(diff)
	}
	if problems := f.Check(later().Add(-time.Hour)); len(problems) > 0 {
		t.Error(problems)
	}
}

func TestDriftReadsAndEditsAsTheCleanFile(t *testing.T) {
	edits := []func(*File) error{
		func(*File) error { return nil },
		func(f *File) error { return f.Sub("credits", Failed, "a|b", later()) },
		func(f *File) error { return f.Retry("deadlock", "", later()) },
		func(f *File) error { return f.Abort("killed", later()) },
		func(f *File) error { return f.Start(Plan{}, later()) },
		func(f *File) error { return f.Begin("03", "", later()) },
		func(f *File) error { return f.Finish(later()) },
		func(f *File) error { return f.Start(Plan{}, later()) },
	}
	for name, drift := range drifts() {
		t.Run(name, func(t *testing.T) {
			text := drift(clean(t))
			if text == clean(t) {
				t.Fatal("the drift changed nothing")
			}
			want, f := mustParse(t, clean(t)), mustParse(t, text)
			if string(f.Bytes()) != text {
				t.Error("no round trip")
			}
			for i, edit := range edits {
				must(t, edit(want))
				must(t, edit(f))
				f = mustParse(t, string(f.Bytes()))
				if diff := cmp.Diff(want.State(), f.State()); diff != "" || len(f.Warnings()) > 0 {
					t.Fatalf("after edit %d: %v\n%s\n%s", i, f.Warnings(), diff, f.Bytes())
				}
			}
		})
	}
}

func TestEditsKeepTheEncoding(t *testing.T) {
	want := mustParse(t, clean(t))
	must(t, want.Fail("boom", "", later()))
	for _, name := range []string{"CRLF", "BOM", "UTF-16LE", "UTF-16BE"} {
		encode := drifts()[name]
		f := mustParse(t, encode(clean(t)))
		must(t, f.Fail("boom", "", later()))
		if string(f.Bytes()) != encode(string(want.Bytes())) {
			t.Errorf("%s was not kept", name)
		}
	}
}

func TestBytesThatAreNotUTF8AreKeptAndNotReported(t *testing.T) {
	latin := replacing("Half way", "H\xe4lfte", "Verify row", "Pr\xfcfe", "| verify", "| pr\xfcfen", "migrator", "m\xfcller", "too long", "\xfcber")
	f := mustParse(t, latin(clean(t)))
	must(t, f.Sub("credits", Complete, "", later()))
	must(t, f.Start(Plan{}, later()))
	for _, kept := range []string{"H\xe4lfte; 2 of 3", "| pr\xfcfen | Pr\xfcfe counts |", "m\xfcller", "\xfcber"} {
		if !strings.Contains(string(f.Bytes()), kept) {
			t.Errorf("%q is gone from %q", kept, f.Bytes())
		}
	}
	if shown := fmt.Sprint(f.State()); !utf8.ValidString(shown) || !strings.Contains(shown, "H\ufffdlfte") {
		t.Errorf("the state is %q", shown)
	}
}

func TestAmbiguityNamesItsLine(t *testing.T) {
	for _, c := range []struct {
		old, new string
		line     int
	}{
		{"PENDING", "UNBLOCKED", 18},
		{"PENDING", "not complete", 18},
		{"PENDING", "⏳", 18},
		{"PENDING", "❌ COMPLETE", 18},
		{"PENDING", "Done?", 18},
		{"PENDING", "FAILED (retrying)", 18},
		{"PENDING", "PENDING → COMPLETE at last", 18},
		{"PENDING", "", 18},
		{"| 4 | verify", "| 3b | verify", 18},
		{"| 4 | verify", "| 4 | survey", 18},
		{"| 4 | verify", "wrapped text\n| 4 | verify", 19},
		{"IN_PROGRESS", "IN_PROGRESS / DONE / FAILED / BLOCKED", 7},
		{"- **Status:** IN_PROGRESS\n", "", 3},
		{"- **Duration", "- **Status:** DONE\n- **Duration", 10},
		{"2026-03-04T23:50:00+02:00", "03/04/2026 23:50", 8},
		{"| 23:58:10 | 14", "| 14", 15},
		{"Name | Status", "Name | Mood", 13},
		{"Step 3 — migrate", "Step 9 — other", 23},
		{"Step 3 — migrate", "Step 4 — migrate", 22},
		{"| — | — | — | — |", "\n- The disk filled up", 38},
		{"too long |\n", "too long |\n\n## Steps\n| # | Name | Status |\n| 1 | Again | PENDING |\n", 45},
	} {
		f := mustParse(t, strings.Replace(clean(t), c.old, c.new, 1))
		if !slices.ContainsFunc(f.Warnings(), func(p Problem) bool { return p.Line == c.line }) {
			t.Errorf("%q: warnings %v, want one at line %d", c.new, f.Warnings(), c.line)
		}
	}
}

func TestRefusals(t *testing.T) {
	for data, want := range map[string]string{
		"\n# Shopping\n- milk\n":                "line 2: not a status file",
		"abc\nd\x00":                            "line 2: a NUL byte",
		wide(binary.LittleEndian, "")(clean(t)): "UTF-16 without a byte order mark",
		"\xff\xfea":                             "UTF-16",
		strings.Repeat("x", maxSize+1):          "4 MiB",
	} {
		if _, err := Parse([]byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
