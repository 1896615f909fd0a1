package supervisor_test

import (
	"fmt"
	"log"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/supervisor"
)

// A harness reports what happens, and appends each directive's text to the
// history of the agent that brought it.
func Example() {
	s := supervisor.New()
	var history []string
	for _, e := range []meanwhile.Event{
		{Agent: "main", Kind: meanwhile.KindStart},
		{Agent: "c1", Kind: meanwhile.KindStart, Parent: "main", Name: "explore"},
		{Agent: "c1", Kind: meanwhile.KindBoundary}, // brings a reminder after three quiet minutes
		{Agent: "c1", Kind: meanwhile.KindReport, Current: "Tracing config precedence.", Why: "Two sources disagree."},
		{Agent: "c1", Kind: meanwhile.KindToolStart, Call: "1", Tool: "Grep"},
	} {
		directives, err := s.Handle(e)
		if err != nil {
			log.Print(err) // the agent goes on
		}
		for _, d := range directives {
			history = append(history, d.Text)
		}
	}

	for _, a := range s.Snapshot().Agents {
		fmt.Println(a.Name, a.Activity.Phase)
		if r := a.Checkin.Report; r != nil {
			fmt.Println(r.Current, r.Why)
		}
	}
	fmt.Println("reminders:", len(history))
	// Output:
	// main waiting-subagents
	// explore tool
	// Tracing config precedence. Two sources disagree.
	// reminders: 0
}

func ExampleSupervisor_Handle_refused() {
	_, err := supervisor.New().Handle(meanwhile.Event{Kind: meanwhile.KindStart})
	fmt.Println(err)
	// Output: the event has no "agent"
}

// A person's command leaves with the agent's next boundary.
func ExampleSupervisor_Command() {
	s := supervisor.New()
	_, _ = s.Handle(meanwhile.Event{Agent: "c1", Kind: meanwhile.KindStart, Parent: "main"})
	fmt.Println(s.Command("c1", meanwhile.CommandSteer, ""))
	fmt.Println(s.Command("c1", meanwhile.CommandStop, ""))
	directives, _ := s.Handle(meanwhile.Event{Agent: "c1", Kind: meanwhile.KindBoundary})
	fmt.Println(directives[0].Kind)
	// Output:
	// a steer needs a message
	// <nil>
	// stop
}
