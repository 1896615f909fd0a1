//go:build linux

// Command bench measures what meanwhile costs, and prints each figure beside
// its target. It builds the program from the checkout, and gives every
// measurement an instance of its own in a temporary folder.
//
//	go run ./bench [PART...]
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

type part struct {
	name    string
	measure func(*bench)
}

// bench is one run. Its folder holds the programs and the instances.
type bench struct {
	dir       string
	instances []*instance
}

func main() {
	log.SetFlags(0)
	// hooks and limits come first: Linux starts a child's peak memory at its parent's.
	parts := []part{
		{"hooks", (*bench).hooks}, {"limits", (*bench).limits}, {"load", (*bench).load}, {"quiet", (*bench).quiet},
		{"followers", (*bench).followers}, {"history", (*bench).history}, {"journal", (*bench).journal},
		{"thread", (*bench).thread}, {"text", (*bench).text},
	}
	var names []string
	for _, p := range parts {
		names = append(names, p.name)
	}
	for _, name := range os.Args[1:] {
		if !slices.Contains(names, name) {
			log.Fatalf("unknown part %q; choose from %s", name, strings.Join(names, ", "))
		}
	}
	b := &bench{dir: must(os.MkdirTemp("", "mw"))}
	defer os.RemoveAll(b.dir)
	defer b.stopDaemons()
	build := exec.Command("go", "build", "-o", b.dir, "./cmd/meanwhile", "./bench/baseline")
	build.Stderr = os.Stderr
	check(build.Run())

	fmt.Println("| What | Measured | Target |\n|---|---|---|")
	for _, p := range parts {
		if len(os.Args) == 1 || slices.Contains(os.Args[1:], p.name) {
			p.measure(b)
			b.stopDaemons()
		}
	}
}

// report prints a row of the table. One with no target is met.
func report(what, measured, target string, met bool) {
	if !met {
		target += ": **missed**"
	}
	fmt.Printf("| %s | %s | %s |\n", what, measured, target)
}

// check ends the run by a panic, so that its daemons and files are removed.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func percentile(values []time.Duration, p int) time.Duration {
	return slices.Sorted(slices.Values(values))[len(values)*p/100]
}

func ms(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }

const mib = 1 << 20
