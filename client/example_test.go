package client_test

import (
	"context"
	"fmt"
	"log"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/client"
)

func Example() {
	ctx := context.Background()
	c, err := client.New()
	if err != nil {
		log.Fatal(err)
	}
	for _, e := range []meanwhile.Event{
		{Agent: "build-1", Kind: meanwhile.KindStart, Name: "build"},
		{Agent: "build-1", Kind: meanwhile.KindToolStart, Call: "1", Tool: "Bash"},
	} {
		directives, err := c.Send(ctx, e)
		if err != nil {
			log.Print(err) // the agent goes on
		}
		for _, d := range directives {
			fmt.Println("tell the agent:", d.Text)
		}
	}

	snapshot, err := c.Snapshot(ctx)
	if err != nil {
		log.Fatal(err)
	}
	for _, a := range snapshot.Agents {
		fmt.Println(a.Name, a.State, a.Activity.Tool)
	}
	// Output: build running Bash
}
