package install

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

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
	// A receipt is JSON, and cannot give back bytes that are not UTF-8.
	if installed, err := setting.Attach(jsonedit.Standard(original)); err == nil && invalidBytes(string(users)) == 0 {
		if untouched, _ := setting.Detach(installed); jsonedit.Equal(string(untouched), string(users)) {
			return original, nil
		}
	}
	return keepEmptied(string(users), value, original), nil
}

// keepEmptied returns users with the lists of the user's own that held nothing
// but meanwhile at the end. They are those in both current and original.
func keepEmptied(users, current, original string) string {
	if users == "" && strings.HasPrefix(current, "[") && strings.HasPrefix(original, "[") {
		return "[]"
	}
	var members map[string]json.RawMessage
	_ = json.Unmarshal(jsonedit.Standard(original), &members) // only an object has any
	for key, was := range members {
		have, _ := jsonedit.Get(users, key)
		now, _ := jsonedit.Get(current, key)
		if kept := keepEmptied(have, now, string(was)); kept != have {
			users, _ = jsonedit.Set(cmp.Or(users, "{}"), key, kept)
		}
	}
	return users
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
	current, _ := jsonedit.Get(text, setting.Key)
	value, err := setting.Attach(jsonedit.Standard(current))
	if err == nil {
		text, err = jsonedit.Set(text, setting.Key, string(value))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", c.Path, err)
	}
	if invalidBytes(text) < invalidBytes(c.after.text) {
		return fmt.Errorf("%s: %s is not UTF-8; save the file as UTF-8", c.Path, setting.Key)
	}
	if plain := string(jsonedit.Standard(users)); invalidBytes(plain) > 0 {
		users = plain // as the next install will find it
	}
	s.receipt.Originals[originalKey(setting)] = users
	if users == "" {
		delete(s.receipt.Originals, originalKey(setting))
	}
	c.after, c.users = content{text: text, exists: true}, true
	return nil
}

func invalidBytes(text string) int { return len(text) - len(strings.ToValidUTF8(text, "")) }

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
