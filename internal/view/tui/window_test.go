package tui

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/meanwhile/meanwhile"
	"github.com/meanwhile/meanwhile/internal/event/history"
)

// longThread is more than a window holds.
const longThread = 2 * maxPages * pageSize

// record adds calls that are numbered from 0, a millisecond apart.
func (d *desk) record(calls int) *desk {
	for range calls {
		n := len(d.source.history)
		at := noon.Add(time.Duration(n-2*longThread) * time.Millisecond)
		d.source.history = append(d.source.history, history.Entry{Seq: int64(2*n + 1), At: at, Kind: history.Tool, Tool: fmt.Sprint("call", n)})
	}
	return d.show(team())
}

func openLongThread() *desk {
	d := newDesk(80, 200, team())
	d.source.history = nil
	return d.record(longThread).keys("jjj", "enter")
}

// onScreen returns the first and last call on screen, which must have all between them.
func (d *desk) onScreen(t *testing.T) (first, last int) {
	t.Helper()
	for i, match := range regexp.MustCompile(`call(\d+)`).FindAllStringSubmatch(d.screen(), -1) {
		n, _ := strconv.Atoi(match[1])
		if i == 0 {
			first = n
		} else if n != last+1 {
			t.Fatalf("call %d follows call %d", n, last)
		}
		last = n
	}
	held := 0
	for _, p := range d.thread.pages {
		held += len(p.entries)
	}
	if len(d.thread.pages) > maxPages || held >= longThread {
		t.Fatalf("it holds %d entries in %d pages", held, len(d.thread.pages))
	}
	return first, last
}

func TestScrollingThroughALongThreadMissesNothingWhileItGrows(t *testing.T) {
	d := openLongThread()
	step := d.height / 2
	first, last := d.onScreen(t)
	if last != longThread-1 || len(d.thread.pages) != 1 {
		t.Fatalf("it opens at call %d, with %d pages", last, len(d.thread.pages))
	}
	for first > 0 {
		want := max(first-step, 0)
		if first, last = d.do(tea.KeyPressMsg{Code: tea.KeyPgUp}).record(3).onScreen(t); first != want {
			t.Fatalf("going back, the screen begins at %d and not %d", first, want)
		}
	}
	for !d.thread.following {
		d.record(3)
		want := min(last+step, len(d.source.history)-1)
		if _, last = d.do(tea.KeyPressMsg{Code: tea.KeyPgDown}).onScreen(t); last != want {
			t.Fatalf("going on, the screen ends at %d and not %d", last, want)
		}
	}
	if last != len(d.source.history)-1 {
		t.Errorf("it follows from call %d of %d", last, len(d.source.history))
	}
}

func TestHomeAndEndReachTheEndsOfALongThread(t *testing.T) {
	d := openLongThread()
	if first, _ := d.keys("g").onScreen(t); first != 0 {
		t.Errorf("Home leads to call %d", first)
	}
	wantText(t, d.screen(), "↓ newer")
	if _, last := d.keys("G").onScreen(t); last != longThread-1 {
		t.Errorf("End leads to call %d", last)
	}
	// In steps that join on, and then in one that does not.
	for _, calls := range []int{1, pageSize, pageSize, pageSize + 1} {
		if _, last := d.record(calls).onScreen(t); last != len(d.source.history)-1 {
			t.Errorf("after %d more, it is at call %d of %d", calls, last, len(d.source.history))
		}
	}
}

func TestAPageThatComesAfterTheUserHasMovedOnLeavesTheScreen(t *testing.T) {
	d := openLongThread()
	_, rewind := d.Update(tea.KeyPressMsg{Code: tea.KeyHome})
	if _, last := d.keys("G").do(rewind()).onScreen(t); last != longThread-1 {
		t.Errorf("after Home and End, it is at call %d", last)
	}

	_, news := d.Update(update{snapshot: meanwhile.Snapshot{Agents: team()}})
	before := d.keys("k").screen()
	if d.record(2 * pageSize).do(news()); d.screen() != before {
		t.Errorf("a burst of entries moved the screen to:\n%s", d.screen())
	}
}

func TestAPageThatFailedIsAskedForAgain(t *testing.T) {
	d := openLongThread()
	d.source.refusal = errors.New("the disk is away")
	wantText(t, d.keys("g").screen(), "Cannot read the history: the disk is away")
	d.source.refusal = nil
	if first, _ := d.show(team()).onScreen(t); first != 0 || strings.Contains(d.screen(), "Cannot read") {
		t.Errorf("then it shows:\n%s", d.screen())
	}
}
