package checkin

import (
	"cmp"
	"fmt"
	"time"
)

// AsidePrefix opens the question of every aside.
const AsidePrefix = "Side question from meanwhile"

const (
	asideOpening = AsidePrefix + ", the user's progress monitor. Your work goes on elsewhere and will not see this exchange, " +
		"so answer in text from what you know, and call no tool. "
	asideForm    = "Write these four labelled lines:" + form
	asideClosing = "Write one short sentence for each, in the conversation's language, keeping the English labels. Give no ETA, percentage or secrets."
)

// OpenCall is the call that an agent is inside. The zero one is none.
type OpenCall struct {
	Open bool
	Tool string
	For  time.Duration
}

func (c OpenCall) String() string {
	if !c.Open {
		return ""
	}
	return fmt.Sprintf("Your %s call has run for %v and has no result yet. ", cmp.Or(c.Tool, "tool"), c.For.Round(time.Second))
}

// Aside returns the text that asks for a check-in on the side.
func Aside(c OpenCall) string { return asideOpening + c.String() + asideForm + asideClosing }

// Question returns the text that puts a person's question on the side.
func Question(c OpenCall, question string) string {
	return asideOpening + c.String() + "Use a few sentences at most, and give no secrets. The user asks:\n" + question
}
