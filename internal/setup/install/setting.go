package install

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/meanwhile/meanwhile/internal/harness"
	"github.com/meanwhile/meanwhile/internal/system/jsonedit"
)

func originalKey(setting harness.Setting) string { return setting.Path + "#" + setting.Key }

// holds reports whether meanwhile is in the setting, given its file's text.
func holds(text string, setting harness.Setting) bool {
	value, _ := jsonedit.Get(text, setting.Key)
	_, attached := setting.Detach(jsonedit.Standard(value))
	return attached
}

// usersValue returns what the setting would be without meanwhile: in its
// original spelling, unless the user has changed it since.
func (s *site) usersValue(text string, setting harness.Setting) (string, error) {
	value, err := jsonedit.Get(text, setting.Key)
	users, attached := setting.Detach(jsonedit.Standard(value))
	if err != nil || !attached {
		return value, err
	}
	original := s.receipt.Originals[originalKey(setting)]
	if installed, err := setting.Attach(jsonedit.Standard(original)); err == nil {
		if untouched, _ := setting.Detach(installed); jsonedit.Equal(string(untouched), string(users)) {
			return original, nil
		}
	}
	return string(users), nil
}

func (s *site) attachSetting(setting harness.Setting) error {
	c, err := s.plan.open(s.abs(setting.Path))
	if err != nil {
		return err
	}
	text := c.after.text
	if !c.after.exists {
		s.noteCreated(setting.Path)
	}
	if jsonedit.Blank(text) {
		eol := jsonedit.LineEnding(text)
		padding := "{" + eol + "}" + eol
		if text != "" && !strings.HasSuffix(text, "\n") {
			padding = eol + padding
		}
		s.receipt.Padding[setting.Path] = padding
		text += padding
	}
	users, err := s.usersValue(text, setting)
	if err != nil {
		return fmt.Errorf("%s: %w", c.Path, err)
	}
	// The receipt is JSON, and could not give it back.
	if !utf8.ValidString(users) {
		return fmt.Errorf("%s: %s is not UTF-8", c.Path, setting.Key)
	}
	value, err := setting.Attach(jsonedit.Standard(users))
	if err == nil {
		text, err = jsonedit.Set(text, setting.Key, string(value))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", c.Path, err)
	}
	s.receipt.Originals[originalKey(setting)] = users
	if users == "" {
		delete(s.receipt.Originals, originalKey(setting))
	}
	c.after, c.users = content{text: text, exists: true}, true
	return nil
}

func (s *site) detachSetting(setting harness.Setting) error {
	c, err := s.plan.open(s.abs(setting.Path))
	if err != nil || jsonedit.Blank(c.after.text) {
		return err
	}
	text := c.after.text
	users, err := s.usersValue(text, setting)
	if err == nil {
		text, err = jsonedit.Set(text, setting.Key, users)
	}
	if err != nil {
		if !strings.Contains(c.after.text, "meanwhile") && s.receipt.Executable == "" {
			return nil // broken, but no business of ours
		}
		return fmt.Errorf("%s: %w", c.Path, err)
	}
	c.after.text, c.users = text, true
	if padding := s.receipt.Padding[setting.Path]; padding != "" {
		if rest, ok := strings.CutSuffix(text, padding); ok && jsonedit.Blank(rest) {
			c.after.text = rest
		}
	}
	// A harness may have rewritten the file in its own layout.
	empty := c.after.text == "" || strings.Join(strings.Fields(c.after.text), "") == "{}"
	if empty && slices.Contains(s.receipt.Created, setting.Path) {
		c.after = content{}
	}
	return nil
}
