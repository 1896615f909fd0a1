package harness

import "testing"

func TestOnlyTheProgramOfACommandIsShown(t *testing.T) {
	for command, want := range map[string]string{
		"go test ./... -run Private":                       "go test",
		"cd api && TOKEN=private make test 2>&1 | tail":    "make test",
		"make private-target":                              "make",
		"git -C private rebase main":                       "git rebase",
		"npm run private":                                  "npm run",
		"timeout 60 env KEY=private /usr/bin/curl private": "curl",
		"sudo -u private psql":                             "sudo",
		"while true; do sleep 1; done":                     "sleep",
		"echo private > notes.txt":                         "echo",
		"echo $(private)":                                  "echo",
		"python3 - <<'END'\nprivate()\nEND":                "python3",
		"# private\n./scripts/check.sh private":            "check.sh",
		"Pasted-Private":                                   "",
		"KEY=private":                                      "",
		"$PRIVATE run":                                     "",
		"'private words":                                   "",
		"":                                                 "",
	} {
		if got := programOf(command); got != want {
			t.Errorf("%q: got %q, want %q", command, got, want)
		}
	}
}
