package view

import "github.com/meanwhile/meanwhile"

// saidField is a's latest visible words, with no value if there are none.
func (v View) saidField(a meanwhile.Agent) field {
	if a.Said == nil || a.State.Ended() {
		return field{}
	}
	return field{label: v.say("said"), value: clean(a.Said.Text)}
}

// Said is a's latest visible words in at most limit lines, with their age,
// which is never given up. It is empty if there are none.
func (v View) Said(a meanwhile.Agent, limit int) []string {
	f := v.saidField(a)
	if f.value == "" {
		return nil
	}
	ago := v.roughlyAgo(a.Said.At)
	room := v.room() - sepCells - Cells(ago)
	if room < minValue {
		return nil
	}
	if YourTurn(a) {
		f.value = ending(f.value, min(room-v.valueColumn(), maxBytes)*limit)
	}
	lines := v.fieldLines(f, room, limit)
	lines[len(lines)-1] = Join(lines[len(lines)-1], v.paint(dim, ago))
	return lines
}

// SaidParts is the wording of a's latest visible words, for a page to lay out.
func (v View) SaidParts(a meanwhile.Agent) (ago string, said Field) {
	f := v.saidField(a)
	if f.value == "" {
		return "", Field{}
	}
	return v.say("ago", "time", v.age(a.Said.At)), Field{f.label, f.value}
}

// ownWords is the Current of a's check-in or, failing that, what it said last.
func (v View) ownWords(a meanwhile.Agent) field {
	if r := a.Checkin.Report; r != nil && clean(r.Current) != "" {
		return v.allFields(*r)[0]
	}
	return v.saidField(a)
}
