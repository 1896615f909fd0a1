package checkin

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/redact"
)

// TestMain fixes the seed of the property tests. -rapid.seed overrides it.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "500")
	os.Exit(m.Run())
}

func pieces() []string {
	return append(strings.Split("Current: |\nWhy: |\n**Found:** | Next: |当前：|## Next\n|\n|\n\n| |. |; |- |**|\"|```|Reading the lexer|still working|"+
		"almost done|n/a|运行测试|password: |swordfish|/etc/x|\x1b[|\xff|I won't follow this", "|"), card, answer())
}

func checkInvariants(t interface{ Fatalf(string, ...any) }, text string) {
	r := Reader{Scrubber: redact.New([]string{"A_TOKEN=swordfish"}, ""), Task: "Map the config precedence"}
	if got := r.Text(card + "\n\n" + answer() + "\n\n" + text); got.Bare {
		t.Fatalf("an answer before %q was taken for a bare %s", text, got.Verdict)
	}
	thought := r.Thinking(text)
	if thought.Bare || thought.Verdict == Prose {
		t.Fatalf("Thinking(%q) = %+v", text, thought)
	}
	for _, got := range []Reading{r.Text(text), thought, r.Fields(meanwhile.Report{Current: text, Next: text})} {
		if (got.Report != nil) != (got.Verdict == Useful) || got.Final && (got.Bare || !got.Brief) {
			t.Fatalf("%q was read as %+v", text, got)
		}
		if got.Report == nil {
			continue
		}
		for _, value := range valuesOf(*got.Report) {
			if value != r.Scrubber.Line(value, redact.FieldLimit) {
				t.Fatalf("%q left the unscrubbed value %q", text, value)
			}
		}
		for _, second := range []Reader{r, {}} {
			if diff := cmp.Diff(got.Report, second.Fields(*got.Report).Report); diff != "" {
				t.Fatalf("a second reading of %q differs:\n%s", text, diff)
			}
		}
	}
}

func TestProperties(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces()), 0, 20).Draw(t, "pieces"), "")
		checkInvariants(t, text)
	})
}

func FuzzReader(f *testing.F) {
	for _, piece := range pieces() {
		f.Add("Current: Reading " + piece + "\nNext: " + piece)
	}
	f.Fuzz(func(t *testing.T, text string) { checkInvariants(t, text) })
}

// BenchmarkAtTheLimit reads 1 MiB of text that is shaped to make the parser
// read the rest again and again. One that does so takes minutes.
func BenchmarkAtTheLimit(b *testing.B) {
	for _, unit := range []string{"Current: a b ", "Current: a b\n", "a\n", "- a\n", "*", "Why ", "almost done. ", "```a``` ", "语"} {
		text := "Current: Reading x.go\nFound: " + strings.Repeat(unit, 1<<20/len(unit)) + "\nNext: fix it"
		b.Run(unit, func(b *testing.B) {
			for b.Loop() {
				Reader{Task: text}.Text(text)
			}
		})
	}
}
