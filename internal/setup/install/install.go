// Package install puts what an adapter describes into a harness's folders, and
// takes it out again without a trace. It first works out every change, so that
// a file it cannot handle stops it before anything is written.
package install

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/meanwhile/meanwhile/internal/harness"
)

// receipt is what cannot be told afterwards from the installed files. Without
// it an uninstall still works, but may leave an empty file or folder.
type receipt struct {
	Executable string `json:"executable"`
	// Created lists the folders and settings files that did not exist,
	// relative to the place's root.
	Created []string `json:"created,omitempty"`
	// Padding holds, by file, what was appended to settings that had no object.
	Padding map[string]string `json:"padding,omitempty"`
	// Originals holds, by file and key, the user's values as they were spelled.
	Originals map[string]string `json:"originals,omitempty"`
	// Sums holds, by file, a hash of what was written, which shows a later edit.
	Sums map[string]string `json:"sums,omitempty"`
}

const editedSuffix = ".edited-"

// site is a place being worked on.
type site struct {
	harness.Place
	plan    *Plan
	receipt receipt
}

func newSite(plan *Plan, place harness.Place) *site {
	s := &site{Place: place, plan: plan, receipt: receipt{Padding: map[string]string{}, Originals: map[string]string{}}}
	if found, err := read(s.abs(place.Receipt)); err == nil {
		_ = json.Unmarshal([]byte(found.text), &s.receipt) // a broken one is as good as none
	}
	if s.receipt.Padding == nil || s.receipt.Originals == nil {
		s.receipt.Padding, s.receipt.Originals = map[string]string{}, map[string]string{}
	}
	return s
}

func (s *site) abs(rel string) string { return filepath.Join(s.Root, filepath.FromSlash(rel)) }

// folders returns every folder above the place's files, deepest first and
// relative to its root. Only these are ever removed, whatever a receipt says.
func (s *site) folders() (dirs []string) {
	paths := []string{s.Receipt}
	for _, f := range s.Files {
		paths = append(paths, f.Path)
	}
	for _, setting := range s.Settings {
		paths = append(paths, setting.Path)
	}
	for _, p := range paths {
		for dir := path.Dir(p); filepath.Dir(s.abs(dir)) != s.abs(dir); dir = path.Join(dir, "..") {
			if !slices.Contains(dirs, dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	slices.SortStableFunc(dirs, func(a, b string) int { return len(s.abs(b)) - len(s.abs(a)) })
	return dirs
}

func (s *site) noteCreated(rel string) {
	if !slices.Contains(s.receipt.Created, rel) {
		s.receipt.Created = append(s.receipt.Created, rel)
	}
}

// Wanted reports whether an install would write to the place.
func Wanted(place harness.Place) bool {
	if place.Needs == "" {
		return true
	}
	_, err := os.Stat(place.Needs)
	return err == nil
}

// Attach plans an install of executable, for which the places were described.
// Over an earlier install it changes only what is out of date.
func Attach(places []harness.Place, executable string) (*Plan, error) {
	plan := &Plan{}
	for _, place := range places {
		if !Wanted(place) {
			continue
		}
		if err := newSite(plan, place).attach(executable); err != nil {
			return nil, err
		}
	}
	return plan, nil
}

func (s *site) attach(executable string) error {
	// The receipt is written first, so that an install cut short can be undone.
	receiptFile, err := s.plan.open(s.abs(s.Receipt))
	if err != nil {
		return err
	}
	if receiptFile.before.exists && !isOurs(s.receiptFile(), receiptFile.before) {
		return notOurs(receiptFile)
	}
	for _, dir := range s.folders() {
		if _, err := os.Lstat(s.abs(dir)); err != nil {
			s.noteCreated(dir)
		}
	}
	sums := map[string]string{}
	for _, f := range s.Files {
		c, err := s.openFile(f)
		if err != nil {
			return err
		}
		if c.before.exists && !isOurs(f, c.before) {
			return notOurs(c)
		}
		c.after = content{text: string(f.Content), exists: true}
		sums[f.Path] = sum(c.after.text)
	}
	s.receipt.Sums = sums
	for _, setting := range s.Settings {
		if err := s.attachSetting(setting); err != nil {
			return err
		}
	}
	s.receipt.Executable = executable
	data, err := json.MarshalIndent(s.receipt, "", "  ")
	receiptFile.after = content{text: string(data) + "\n", exists: true}
	return err
}

// openFile returns the change to a file of meanwhile's. If someone has edited it
// since the install, a copy is planned first, under a name that no harness loads.
func (s *site) openFile(f harness.File) (*Change, error) {
	found, err := read(s.abs(f.Path))
	written := s.receipt.Sums[f.Path]
	if err == nil && isOurs(f, found) && written != "" && written != sum(found.text) && found.text != string(f.Content) {
		kept, err := s.plan.open(s.abs(f.Path) + editedSuffix + sum(found.text))
		if err != nil {
			return nil, err
		}
		if kept.before.exists && kept.before != found {
			return nil, notOurs(kept)
		}
		kept.after, kept.users = found, true
	}
	return s.plan.open(s.abs(f.Path))
}

func sum(text string) string { return fmt.Sprintf("%.6x", sha256.Sum256([]byte(text))) }

// receiptFile is ours however broken it is, unless it is a link, which a clone
// may have aimed at any file of the user's.
func (s *site) receiptFile() harness.File {
	f := harness.File{Path: s.Receipt}
	if _, err := os.Readlink(s.abs(s.Receipt)); err == nil {
		f.Mark = "{\n  \"executable\": "
		f.Content = []byte(f.Mark)
	}
	return f
}

func notOurs(c *Change) error {
	return fmt.Errorf("%s was not written by meanwhile; move it away and try again", c.Path)
}

func isOurs(f harness.File, found content) bool {
	if bytes.HasPrefix(f.Content, []byte(f.Mark)) {
		return found.exists && strings.HasPrefix(found.text, f.Mark)
	}
	return strings.Contains(found.text, f.Mark)
}

// Detach plans an uninstall. What the user has changed or added since stays.
func Detach(places []harness.Place) (*Plan, error) {
	plan := &Plan{}
	for _, place := range places {
		if err := newSite(plan, place).detach(); err != nil {
			return nil, err
		}
	}
	return plan, nil
}

func (s *site) detach() error {
	for _, setting := range s.Settings {
		if err := s.detachSetting(setting); err != nil {
			return err
		}
	}
	// Backwards, so that a .gitignore and the receipt are the last to go.
	files := append([]harness.File{s.receiptFile()}, s.Files...)
	found := false
	for _, f := range slices.Backward(files) {
		c, err := s.openFile(f)
		if err != nil {
			return err
		}
		if isOurs(f, c.before) {
			c.after, found = content{}, true
		}
	}
	for _, dir := range s.folders() {
		if slices.Contains(s.receipt.Created, dir) || found && slices.Contains(strings.Split(dir, "/"), "meanwhile") {
			s.plan.emptied = append(s.plan.emptied, s.abs(dir))
		}
	}
	return nil
}
