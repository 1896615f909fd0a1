// Command meanwhile tells you what your coding agents are doing, and why.
package main

import (
	"os"

	"github.com/meanwhile/meanwhile/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
