package steps

import (
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/meanwhile/meanwhile/statusfile"
)

// FuzzDefinition holds that every table that is accepted can start a run, and
// that the status file then has its steps.
func FuzzDefinition(f *testing.F) {
	const top, header = "---\nname: x\n---\n## Progress Steps\n", "| # | Step ID | Name |\n|---|---|---|\n"
	f.Add(top + header + "| 1 | a | A \\| B |\n| 2 | `b` | FAILED |\n\nSub-steps: some\n## Next\n")
	f.Add(top + "**Quick**\n" + header + "| 0 | a | A |\n| 1 | a | B | C |\n\n**Full**\n" + header + "| 1 | | C |\n")
	f.Add(top + "### One\r\nname | id\r\n-|-\r\n\x1b[1mA | a\r\n")
	f.Add(top + header + "| 1 | | A |\n| 2 | a | |\n")
	f.Fuzz(func(t *testing.T, text string) {
		d, err := ParseDefinition([]byte(text))
		if err != nil {
			if strings.ContainsFunc(err.Error(), unicode.IsControl) {
				t.Fatalf("the error is not plain: %q", err)
			}
			return
		}
		if len(d.Modes) == 0 {
			t.Fatal("no mode")
		}
		for _, mode := range d.Modes {
			var file statusfile.File
			if err := file.Start(statusfile.Plan{Steps: mode.Steps}, time.Unix(0, 0)); err != nil {
				t.Fatalf("%+v: %v", mode.Steps, err)
			}
			got := file.State().Steps
			if len(got) != len(mode.Steps) || len(file.Warnings()) > 0 {
				t.Fatalf("%+v gave %v in\n%s", mode.Steps, file.Warnings(), file.Bytes())
			}
			for i, want := range mode.Steps {
				if err := file.Begin(got[i].ID, "", time.Unix(0, 0)); err != nil || file.State().Steps[i].Status != statusfile.InProgress {
					t.Fatalf("cannot begin %+v: %v", want, err)
				}
				if want.ID != "" && !strings.Contains(want.ID, "&") && got[i].ID != want.ID {
					t.Fatalf("%+v became %+v", want, got[i])
				}
			}
		}
	})
}
