//go:build unix

package wire_test

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"testing"

	"github.com/meanwhile/meanwhile/internal/event/history"
	"github.com/meanwhile/meanwhile/internal/system/home"
	"github.com/meanwhile/meanwhile/internal/wire"
)

func TestAPartOfAThreadFromADaemonThatAnswersWithAll(t *testing.T) {
	client := wire.Client{Home: home.Under(t.TempDir())}
	socket, err := client.Home.Socket()
	if err != nil {
		t.Fatal(err)
	}
	if err := home.MakeDir(filepath.Dir(socket)); err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("unix", socket)
	if err != nil {
		t.Fatal(err)
	}
	old := httptest.Server{Listener: listener, Config: &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"id":"a","history":[{"seq":1},{"seq":2,"kind":"report"},{"seq":3},{"seq":4}]}`)
	})}}
	old.Start()
	defer old.Close()

	for _, c := range []struct {
		part history.Range
		want []int64
		more bool
	}{
		{history.Range{Last: 2}, []int64{3, 4}, true},
		{history.Range{Before: 3, Last: 2}, []int64{1, 2}, false},
		{history.Range{Kind: history.Report}, []int64{2}, false},
		{history.Range{First: 2}, []int64{1, 2, 3, 4}, false},
	} {
		thread, err := client.ThreadPart(t.Context(), "a", c.part)
		var got []int64
		for _, e := range thread.History {
			got = append(got, e.Seq)
		}
		if err != nil || !slices.Equal(got, c.want) || thread.More != c.more {
			t.Errorf("%+v gives %v, more: %v, %v", c.part, got, thread.More, err)
		}
	}
}
