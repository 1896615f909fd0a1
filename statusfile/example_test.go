package statusfile_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/meanwhile/meanwhile/statusfile"
)

func Example() {
	dir, err := os.MkdirTemp("", "agent-status")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "tester.md")
	now := time.Date(2026, 3, 4, 10, 0, 0, 0, time.UTC)

	err = statusfile.Update(path, func(f *statusfile.File) error {
		plan := statusfile.Plan{Agent: "tester", Feature: "login", Steps: []statusfile.Step{
			{ID: "plan", Name: "Plan the cases"},
			{ID: "run", Name: "Run the tests"},
		}}
		if err := f.Start(plan, now); err != nil {
			return err
		}
		return f.Begin("plan", "", now)
	})
	if err != nil {
		log.Fatal(err)
	}

	f, err := statusfile.Read(path)
	if err != nil {
		log.Fatal(err)
	}
	for _, step := range f.State().Steps {
		fmt.Println(step.Number, step.ID, step.Status)
	}
	// Output:
	// 1 plan IN_PROGRESS
	// 2 run PENDING
}
