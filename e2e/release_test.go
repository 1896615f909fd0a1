//go:build e2e

package e2e

import (
	"context"
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/meanwhile/meanwhile/internal/system/buildinfo"
)

// TestRelease installs the program in each way that docs/release.md gives.
// All building comes before any t.Parallel, so it slows no timed scenario.
func TestRelease(t *testing.T) {
	r := newRelease(t)
	for name, install := range map[string]func(*testing.T) (program string){"archive": r.unpack, "deb": r.installDeb, "clone": r.goInstall} {
		t.Run(name, func(t *testing.T) {
			program := install(t)
			t.Parallel()
			equal(t, "version", asNewUser(t, program, "version"), "meanwhile "+buildinfo.Release+" ("+r.commit+")\n")
			wantAll(t, "the demo", asNewUser(t, program, "demo"), "Waiting for", "│ Current", "With your own agents")
		})
	}
	t.Run("rebuild", func(t *testing.T) {
		again := t.TempDir()
		r.build(t, again, "umask 077; export TZ=Asia/Tokyo GOFLAGS=-tags=other GOAMD64=v3")
		equal(t, "checksums", output(t, again, "cat", "SHA256SUMS"), output(t, r.files(t), "cat", "SHA256SUMS"))
	})
	t.Parallel()
}

// release is a repository whose one commit is the checkout as it stands.
type release struct {
	origin, commit string
	dist           string
}

func newRelease(t *testing.T) *release {
	r := &release{origin: t.TempDir(), dist: t.TempDir()}
	output(t, r.origin, "git", "init", "--bare")
	git := func(args ...string) string {
		return output(t, "..", "git", append([]string{"--git-dir", r.origin, "--work-tree", "."}, args...)...)
	}
	git("add", "--all")
	git("-c", "user.name=Test", "-c", "user.email=test@example.invalid", "commit", "--message", "Release")
	r.commit = git("rev-parse", "HEAD")[:12]
	return r
}

func (r *release) clone(t *testing.T) string {
	dir := t.TempDir()
	output(t, dir, "git", "clone", "file://"+r.origin, ".")
	return dir
}

// build makes this machine's files from a fresh clone, after the shell commands in setUp.
func (r *release) build(t *testing.T, into, setUp string) {
	output(t, r.clone(t), "sh", "-c", setUp+`; DIST=$1 scripts/dist "$2"`, "sh", into, runtime.GOOS+"/"+runtime.GOARCH)
}

// files returns the folder of the release's files, which it builds on first use.
func (r *release) files(t *testing.T) string {
	if _, err := os.Stat(filepath.Join(r.dist, "SHA256SUMS")); err != nil {
		r.build(t, r.dist, ":")
	}
	return r.dist
}

// download returns the path of one of the files, whose checksum it has verified.
func (r *release) download(t *testing.T, name string) string {
	wantAll(t, "sha256sum", output(t, r.files(t), "sha256sum", "--strict", "-c", "SHA256SUMS"), name+": OK")
	return filepath.Join(r.dist, name)
}

func archiveName(version string) string {
	return "meanwhile_" + version + "_" + runtime.GOOS + "_" + runtime.GOARCH
}

// installAsDocumented runs the first commands of docs/release.md in home, for a version and this machine.
func installAsDocumented(t *testing.T, home, version string) {
	block := regexp.MustCompile("(?s)```sh\nversion=\\S+\n(.*?)```").FindStringSubmatch(output(t, "..", "cat", "docs/release.md"))
	if block == nil {
		t.Fatal("docs/release.md has no commands that begin by setting the version")
	}
	commands := strings.ReplaceAll(block[1], "linux_amd64", runtime.GOOS+"_"+runtime.GOARCH)
	output(t, home, "env", "-i", "HOME="+home, "PATH=/usr/bin:/bin", "version="+version, "sh", "-ec", commands)
}

// unpack upgrades from the archive, in a folder where an older one was installed from.
func (r *release) unpack(t *testing.T) string {
	home := t.TempDir()
	program := filepath.Join(home, ".local/bin/meanwhile")
	// The old release sorts last, as 0.9.0 does after 0.10.0, so that a glob cannot pick the new one by luck.
	output(t, home, "sh", "-ec", `mkdir "$1"; echo old >"$1/meanwhile"; tar -czf "$1.tar.gz" "$1"; rm -r "$1"; sha256sum "$1.tar.gz" >SHA256SUMS`, "sh", archiveName("old"))
	installAsDocumented(t, home, "old")
	equal(t, "the old program", output(t, home, "cat", program), "old\n")

	name := archiveName(buildinfo.Release)
	output(t, home, "cp", r.download(t, name+".tar.gz"), filepath.Join(r.dist, "SHA256SUMS"), ".")
	installAsDocumented(t, home, buildinfo.Release)
	dir := filepath.Join(home, name)

	binary, err := elf.Open(program)
	must(t, err)
	defer binary.Close()
	for _, section := range []string{".interp", ".dynamic", ".symtab"} {
		if binary.Section(section) != nil {
			t.Errorf("the program has %s, so it is not static and stripped", section)
		}
	}
	wantAll(t, "the licences", output(t, dir, "cat", "LICENSE", "THIRD-PARTY-LICENSES"), "The meanwhile authors", "modernc.org/sqlite", "The Go Authors")
	wantCompletions(t, program, filepath.Join(dir, "completions"), "meanwhile.bash", "_meanwhile", "meanwhile.fish")
	wantManual(t, program, filepath.Join(dir, "meanwhile.1"))
	wantDocs(t, dir)
	return program
}

func (r *release) installDeb(t *testing.T) string {
	root := t.TempDir()
	must(t, os.MkdirAll(filepath.Join(root, "var/lib/dpkg"), 0o700))
	// Container images tell dpkg to leave out docs and man pages.
	output(t, root, "dpkg", "--root", root, "--log", filepath.Join(root, "log"), "--force-not-root", "--force-bad-path", "--path-include", "*",
		"--install", r.download(t, "meanwhile_"+buildinfo.Release+"_"+runtime.GOARCH+".deb"))
	output(t, root, "md5sum", "--strict", "-c", "var/lib/dpkg/info/meanwhile.md5sums")

	program, share := filepath.Join(root, "usr/bin/meanwhile"), filepath.Join(root, "usr/share")
	wantAll(t, "the copyright", output(t, share, "cat", "doc/meanwhile/copyright"), "MIT License")
	wantCompletions(t, program, share, "bash-completion/completions/meanwhile", "zsh/vendor-completions/_meanwhile", "fish/vendor_completions.d/meanwhile.fish")
	wantManual(t, program, filepath.Join(share, "man/man1/meanwhile.1.gz"))
	wantDocs(t, filepath.Join(share, "doc/meanwhile"))
	return program
}

func (r *release) goInstall(t *testing.T) string {
	bin := t.TempDir()
	// The flag is Go's default, which a machine's GOFLAGS may have changed.
	output(t, r.clone(t), "env", "GOBIN="+bin, "go", "install", "-buildvcs=auto", "./cmd/meanwhile")
	return filepath.Join(bin, "meanwhile")
}

func wantCompletions(t *testing.T, program, dir, bash, zsh, fish string) {
	for shell, file := range map[string]string{"bash": bash, "zsh": zsh, "fish": fish} {
		equal(t, file, output(t, dir, "cat", file), asNewUser(t, program, "completion", shell))
	}
}

// wantManual checks that the page renders with no warning, and keeps every
// word of some commands' help as it would be typed.
func wantManual(t *testing.T, program, page string) {
	rendered := asNewUser(t, "/usr/bin/env", "PATH=/usr/bin:/bin", "LANG=C.UTF-8", "MANWIDTH=80", "man", "--warnings=w", "-l", page)
	rendered = strings.Join(strings.Fields(rendered), " ")
	for _, command := range []string{"run", "emit", "steps start", "daemon status"} {
		help := asNewUser(t, program, append(strings.Fields(command), "--help")...)
		description, rest, _ := strings.Cut(help, "\nUsage:\n")
		_, examples, _ := strings.Cut(rest, "\nExamples:\n")
		examples, _, _ = strings.Cut(examples, "\nFlags:\n")
		for _, part := range []string{description, examples} {
			wantAll(t, "the man page", rendered, strings.Join(strings.Fields(part), " "))
		}
	}
	wantAll(t, "the man page", rendered, "--checkin-after", "meanwhile "+buildinfo.Release)
}

// wantDocs checks that what the pages link to has come with them.
func wantDocs(t *testing.T, dir string) {
	pages, err := filepath.Glob(filepath.Join(dir, "docs", "*.md"))
	must(t, err)
	link := regexp.MustCompile(`\]\(([^):#]+)[)#]`)
	for _, page := range append(pages, filepath.Join(dir, "README.md"), filepath.Join(dir, "CHANGELOG.md")) {
		for _, match := range link.FindAllStringSubmatch(output(t, dir, "cat", page), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), match[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}

func wantAll(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q:\n%.4000s", what, part, text)
		}
	}
}

// output runs a tool in the developer's environment, for Go's caches, less
// git's settings and whatever would point git at another repository.
func output(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env = dir, []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "LC_ALL=C"}
	for _, variable := range os.Environ() {
		if !strings.HasPrefix(variable, "GIT_") && !strings.HasPrefix(variable, "LC_ALL=") {
			cmd.Env = append(cmd.Env, variable)
		}
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return string(out)
}

// asNewUser runs a program in an empty home that is all of its environment.
// The program must succeed, with nothing on stderr.
func asNewUser(t *testing.T, program string, args ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second+patience) // the demo's length
	defer cancel()
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stderr, cmd.WaitDelay = t.TempDir(), &stderr, time.Second
	cmd.Env = []string{"HOME=" + cmd.Dir}
	out, err := cmd.Output()
	if err != nil || stderr.Len() > 0 {
		t.Fatalf("%s: %v\n%s%s", cmd, err, &stderr, out)
	}
	return string(out)
}
