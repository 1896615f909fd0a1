package fleet

import (
	"strings"
	"testing"
	"time"

	"github.com/meanwhile/meanwhile"
)

func TestASmallMessageCannotStandForMillionsOfAgents(t *testing.T) {
	for _, list := range []string{`"agents":[@]`, `"agents":[{"signals":[@]}]`} {
		if s, err := decode([]byte("{" + strings.Replace(list, "@", strings.Repeat("{},", maxElements)+"{}", 1) + "}")); err == nil {
			t.Errorf("%s: got %d agents", list, len(s.Agents))
		}
	}
	text := strings.Repeat(`\\\",[`, maxElements)
	if _, err := decode([]byte(`{"agents":[{"label":"` + text + `"}]}`)); err != nil {
		t.Errorf("text was counted: %v", err)
	}
}

// FuzzMessage gives a viewer whatever the host "a" may publish.
func FuzzMessage(f *testing.F) {
	const live = `{"host":"a","revision":2,"agents":[{"id":"1","host":"b","parent":"1","state":"running","statusFile":"x","project":"y",` +
		`"activity":{"phase":"retrying","error":{"message":"z"}},"signals":[{"programs":["p"]}]},{"id":"1"}]}`
	packed, err := encode(state{Host: "a", Agents: []meanwhile.Agent{{ID: "1", State: meanwhile.StateDone, Label: strings.Repeat("x", compressAbove)}}})
	if err != nil {
		f.Fatal(err)
	}
	f.Add([]byte(live), packed)
	f.Add([]byte(`{"host":"b","agents":[{}]}`), []byte(`{"host":"a","revision":3,"agents":[null,{"id":"2","endedAt":"2026-01-01T00:00:00Z"}]}`))
	f.Fuzz(func(t *testing.T, live, ended []byte) {
		v := &Viewer{hosts: map[string]*hostView{}, changed: make(chan struct{})}
		v.take(statePrefix+"a."+partLive, live, time.Now())
		v.take(statePrefix+"a."+partEnded, ended, time.Now())
		seen := map[string]bool{}
		for _, a := range Qualify(v.Snapshot(true).Agents) {
			if a.Host != "a" || seen[a.ID] || a.StatusFile != "" || a.Project != "" || !a.StaleSince.IsZero() {
				t.Fatalf("a viewer believed %+v", a)
			}
			seen[a.ID] = true
			if found, _, err := (Source{v}).find(a.ID); err != nil || "a/"+found.ID != a.ID {
				t.Fatalf("%q led to %q, %v", a.ID, found.ID, err)
			}
		}
	})
}
