package event

import (
	"slices"
	"strconv"

	"github.com/meanwhile/meanwhile"
)

// KindUndelivered says that directives did not reach their agent.
const KindUndelivered meanwhile.Kind = "undelivered"

// Undelivered names some of the directives that one event brought.
type Undelivered struct {
	Carrier string                    `json:"carrier"`
	Kinds   []meanwhile.DirectiveKind `json:"kinds"`
}

// Has reports whether u covers the directives of a kind.
func (u Undelivered) Has(kind meanwhile.DirectiveKind) bool { return slices.Contains(u.Kinds, kind) }

// Carrier names the sending of e whose reply carries its directives. If that
// same one turns up in the spool, they never arrived.
func (e *Event) Carrier() string {
	if e.Copy == 0 {
		return e.EventID
	}
	return e.EventID + "/" + strconv.FormatUint(uint64(e.Copy), 36)
}

// Undelivers returns the event that takes back directives that the prepared event e brought.
func (e *Event) Undelivers(kinds []meanwhile.DirectiveKind) Event {
	u := New(e.Agent, KindUndelivered)
	u.Undelivered, u.Then = Undelivered{e.Carrier(), kinds}, e.Then
	return u
}

// Unanswered is what is lost of a reply that its sender never had. A resume is
// not among it, since the sender keeps the guard as well.
func (e *Event) Unanswered() Undelivered {
	return Undelivered{e.Carrier(), []meanwhile.DirectiveKind{
		meanwhile.DirectiveRemind, meanwhile.DirectiveSteer, meanwhile.DirectiveStop, meanwhile.DirectiveNote,
	}}
}
