package store

import (
	"encoding/json"

	"github.com/meanwhile/meanwhile/internal/event/history"
)

// History decodes what Entries gives after a Seq.
func (s *Store) History(agent string, after int64) (entries []history.Entry, err error) {
	r, _, err := s.Bound(agent, history.Range{After: after})
	if err != nil {
		return nil, err
	}
	text := []byte{'['}
	for batch, err := range s.Entries(agent, r) {
		if err != nil {
			return nil, err
		}
		text = append(text, batch...)
	}
	err = json.Unmarshal(append(text, ']'), &entries)
	return entries, err
}
