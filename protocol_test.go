package meanwhile_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/supervisor"
)

var update = flag.Bool("update", false, "rewrite the schemas in docs/schema")

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// schemaOf derives a type's schema, and opens it to what later releases add.
func schemaOf[T any](title string) *jsonschema.Schema {
	s := must(jsonschema.For[T](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[time.Time](): {Type: "string", Format: "date-time"},
	}}))
	var open func(*jsonschema.Schema)
	open = func(s *jsonschema.Schema) {
		if s.Properties != nil {
			s.AdditionalProperties = nil
		}
		for _, property := range s.Properties {
			open(property)
		}
		if s.Items != nil {
			open(s.Items)
		}
	}
	open(s)
	s.Schema, s.Title = "https://json-schema.org/draft/2020-12/schema", title
	s.Description = "See docs/events.md. Later releases add fields, and values of kinds, states, phases and codes."
	return s
}

// fixtures returns the lines that releases have sent. They are never edited or removed.
func fixtures(t *testing.T, name string) (lines [][]byte) {
	for _, path := range must(filepath.Glob("testdata/wire/v*-" + name + ".jsonl")) {
		lines = slices.AppendSeq(lines, bytes.Lines(must(os.ReadFile(path))))
	}
	if len(lines) == 0 {
		t.Fatalf("no fixtures of %s", name)
	}
	return lines
}

func generic(data []byte) (v map[string]any) {
	must(0, json.Unmarshal(data, &v))
	return v
}

func checkProtocol[T any](t *testing.T, name, plural string) *jsonschema.Resolved {
	path := filepath.Join("docs", "schema", name+".json")
	want := append(must(json.MarshalIndent(schemaOf[T]("meanwhile "+name), "", "  ")), '\n')
	if *update {
		must(0, os.WriteFile(path, want, 0o644))
	}
	published := must(os.ReadFile(path))
	if diff := cmp.Diff(generic(published), generic(want)); diff != "" {
		t.Errorf("%s does not match the Go type; -update rewrites it:\n%s", path, diff)
	}
	var schema jsonschema.Schema
	must(0, json.Unmarshal(published, &schema))
	resolved := must(schema.Resolve(nil))
	if resolved.Validate(map[string]any{}) == nil {
		t.Errorf("%s takes an empty object", path)
	}

	for _, line := range fixtures(t, plural) {
		sent := generic(line)
		if err := resolved.Validate(sent); err != nil {
			t.Errorf("%s refuses a fixture: %v\n%s", path, err, line)
		}
		var v T
		must(0, json.Unmarshal(line, &v))
		delete(sent, "with") // the one field that is there to be unknown
		if diff := cmp.Diff(sent, generic(must(json.Marshal(v)))); diff != "" {
			t.Errorf("a fixture does not survive the Go type:\n%s", diff)
		}
	}
	return resolved
}

func TestProtocol(t *testing.T) {
	checkProtocol[meanwhile.Event](t, "event", "events")
	checkProtocol[meanwhile.Reply](t, "reply", "replies")
	snapshot := checkProtocol[meanwhile.Snapshot](t, "snapshot", "snapshots")

	s := supervisor.New()
	for _, line := range fixtures(t, "events") {
		var e meanwhile.Event
		must(0, json.Unmarshal(line, &e))
		if _, err := s.Handle(e); err != nil {
			t.Errorf("a fixture is refused: %v\n%s", err, line)
		}
		if err := snapshot.Validate(generic(must(json.Marshal(s.Snapshot())))); err != nil {
			t.Errorf("the snapshot after %s breaks its schema: %v", line, err)
		}
	}
	var got []string
	for _, a := range s.Snapshot().Agents {
		var phase meanwhile.Phase
		if a.Activity != nil {
			phase = a.Activity.Phase
		}
		got = append(got, fmt.Sprint(a.ID, " ", a.State, " ", phase, " ", a.Checkin.Report != nil))
	}
	if diff := cmp.Diff([]string{"p running waiting-subagents false", "c running tool true", "d cancelled  false"}, got); diff != "" {
		t.Errorf("the fixtures no longer mean what they did:\n%s", diff)
	}
}
