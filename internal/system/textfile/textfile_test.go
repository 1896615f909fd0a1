package textfile_test

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/meanwhile/meanwhile/internal/system/textfile"
)

func save(t *testing.T, data string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(data), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestFilesAndStreamsGiveTheSameText(t *testing.T) {
	for data, want := range map[string]string{
		"":                       "",
		"aü":                     "aü",
		"\ufeffaü":               "aü",
		"\xff\xfea\x00\xfc\x00":  "aü",
		"\xfe\xff\x00a\x00\xfc":  "aü",
		"a\xfc":                  "a\xfc",
		"\ufeffa\xfc":            "a\xfc",
		strings.Repeat("a", 100): strings.Repeat("a", 100),
	} {
		if got, err := textfile.Read(save(t, data), 100); got != want || err != nil {
			t.Errorf("the file %q: got %q, %v", data, got, err)
		}
		if got, err := textfile.ReadFrom(strings.NewReader(data), 100); got != want || err != nil {
			t.Errorf("the stream %q: got %q, %v", data, got, err)
		}
	}
}

func TestARefusalNamesTheFileAndTheCause(t *testing.T) {
	const limit = 1 << 20
	for path, want := range map[string]string{
		t.TempDir():                           "not a regular file",
		save(t, strings.Repeat("a", limit+1)): "over the limit of 1 MiB",
		save(t, "a\x00b\x00"):                 "line 1: a NUL byte, as in UTF-16 without a byte order mark",
		save(t, "\xff\xfea\x00b"):             "UTF-16 but is damaged",
	} {
		if _, err := textfile.Read(path, limit); err == nil || !strings.Contains(err.Error(), path+": ") || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := textfile.Read(filepath.Join(t.TempDir(), "none"), limit); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file: %v", err)
	}
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{"a\xfc", "\ufeff\ufeff", "\xff\xfe", "\xfe\xff\xd8\x3d\xde\x00", "\xff\xfe\x3d\xd8"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if text, mark, err := textfile.Decode(data); err == nil && !bytes.Equal(mark.Encode(text), data) {
			t.Errorf("%q came back as %q", data, mark.Encode(text))
		}
	})
}
