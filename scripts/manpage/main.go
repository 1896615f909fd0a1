// Command manpage prints meanwhile(1), made from the commands' own help. Its
// argument is the page's date.
//
// cobra/doc would make a page for each command, and take the help for Markdown.
package main

import (
	"cmp"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/meanwhile/meanwhile/internal/cli"
	"github.com/meanwhile/meanwhile/internal/system/buildinfo"
)

// HY keeps groff from hyphenating the names of variables.
const head = `.nr HY 0
.TH MEANWHILE 1 %s "meanwhile %s" "User Commands"
.nh
.ad l
.SH NAME
meanwhile \- %s
.SH SYNOPSIS
.B meanwhile
.I COMMAND
.RI [ flags ]
.SH DESCRIPTION
Each command prints its own part of this page with
.BR \-\-help .
`

const foot = `.SH FILES
.TP
.I $XDG_CONFIG_HOME/meanwhile/config.toml
Your settings, by default under
.IR \(ti/.config .
.B meanwhile config
shows each setting and where it came from.
.TP
.I .meanwhile.toml
A project's settings.
.TP
.I $XDG_STATE_HOME/meanwhile/
The journal, the socket, the spool and the log, by default under
.IR \(ti/.local/state .
.SH SEE ALSO
.I README.md
and
.IR docs/ ,
which are beside the program in its archive, or in
.IR /usr/share/doc/meanwhile .
`

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: manpage YYYY-MM-DD")
	}
	// In the order of the help, which is the order of use.
	cobra.EnableCommandSorting = false
	root := cli.NewRoot()
	root.InitDefaultCompletionCmd()

	fmt.Printf(head, os.Args[1], buildinfo.Release, escape(strings.ToLower(root.Short[:1])+root.Short[1:]))
	prose(root.Long)
	verbatim(root.Example)
	for _, group := range root.Groups() {
		fmt.Printf(".SH COMMANDS: %s\n", strings.ToUpper(strings.TrimSuffix(group.Title, ":")))
		for _, cmd := range root.Commands() {
			if cmd.GroupID == group.ID {
				command(cmd)
			}
		}
	}
	fmt.Print(foot)
}

func command(cmd *cobra.Command) {
	if !cmd.IsAvailableCommand() {
		return
	}
	fmt.Printf(".SS \"%s\"\n", escape(cmd.UseLine()))
	prose(cmp.Or(cmd.Long, cmd.Short+"."))
	cmd.LocalFlags().VisitAll(option)
	verbatim(cmd.Example)
	// Cobra's help for each shell is Markdown, about files that a release includes.
	if cmd.Name() == "completion" {
		return
	}
	for _, sub := range cmd.Commands() {
		command(sub)
	}
}

func option(f *pflag.Flag) {
	if f.Hidden {
		return
	}
	name := "--" + f.Name
	if f.Shorthand != "" {
		name = "-" + f.Shorthand + ", " + name
	}
	value, usage := pflag.UnquoteUsage(f)
	switch f.DefValue {
	case "", "false", "0", "0s", "[]":
	default:
		usage += " (default " + f.DefValue + ")"
	}
	fmt.Printf(".TP\n\\fB%s\\fR \\fI%s\\fR\n%s\n", escape(name), escape(value), escape(usage))
}

// prose fills each paragraph, unless its layout carries meaning.
func prose(text string) {
	for i, paragraph := range strings.Split(strings.TrimSpace(text), "\n\n") {
		switch {
		case strings.Contains(paragraph, "  "):
			verbatim(paragraph)
		case i > 0:
			fmt.Printf(".PP\n%s\n", escape(paragraph))
		case paragraph != "": // its heading has begun it
			fmt.Println(escape(paragraph))
		}
	}
}

func verbatim(text string) {
	if text != "" {
		fmt.Printf(".PP\n.EX\n%s\n.EE\n", escape(text))
	}
}

// escape keeps roff from taking text for requests, and from turning what a
// reader may paste into a shell into typographer's dashes and quotes.
func escape(text string) string {
	var b strings.Builder
	named := map[rune]string{'\\': `\e`, '-': `\-`, '\'': `\(aq`, '"': `\(dq`, '`': `\(ga`, '~': `\(ti`, '^': `\(ha`}
	for i, r := range text {
		switch {
		case named[r] != "":
			b.WriteString(named[r])
		case r == '.' && (i == 0 || text[i-1] == '\n'):
			b.WriteString(`\&.`)
		case r > '~':
			fmt.Fprintf(&b, `\[u%04X]`, r)
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}
