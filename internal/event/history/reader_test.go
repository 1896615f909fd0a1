package history_test

import (
	"errors"
	"iter"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/meanwhile/meanwhile/internal/event/history"
)

func collect(pages iter.Seq2[[]history.Entry, error]) (all []history.Entry, err error) {
	for page, err := range pages {
		if err != nil {
			return all, err
		}
		all = append(all, page...)
	}
	return all, nil
}

// shuffled has ties, calls of any length, a clock that is set back, and Seqs of other agents between.
func shuffled(random *rand.Rand, n int) (entries []history.Entry) {
	var now, seq int64
	for range n {
		now, seq = now+random.Int64N(3), seq+1+random.Int64N(3)
		at := now
		switch random.IntN(20) {
		case 0:
			now -= 10
		case 1, 2, 3:
			at -= random.Int64N(int64(n))
		}
		entries = append(entries, history.Entry{Seq: seq, At: time.Unix(at, 0)})
	}
	return entries
}

func TestPagesJoinToTheWholeInEitherOrder(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		whole, size := shuffled(random, random.IntN(80)), 1+random.IntN(12)
		reader, _ := history.NewReader(size, func(r history.Range) (history.Thread, error) {
			page := r.Select(history.Thread{History: whole})
			if len(page.History) > size {
				t.Fatalf("seed %d: %+v asks for %d entries", seed, r, len(page.History))
			}
			return page, nil
		})
		recorded, _ := collect(reader.Recorded())
		sorted, _ := collect(reader.ByTime(len(whole)))
		want := slices.SortedStableFunc(slices.Values(whole), func(a, b history.Entry) int { return a.At.Compare(b.At) })
		if diff := cmp.Diff(whole, recorded) + cmp.Diff(want, sorted); diff != "" {
			t.Fatalf("seed %d: %s", seed, diff)
		}
	}
}

func TestAFailureOfAnyRequestIsTold(t *testing.T) {
	whole, gone := shuffled(rand.New(rand.NewPCG(1, 1)), 30), errors.New("gone")
	for failing := 2; failing <= 3; failing++ {
		requests := 0
		reader, _ := history.NewReader(10, func(r history.Range) (history.Thread, error) {
			if requests++; requests == failing {
				return history.Thread{}, gone
			}
			return r.Select(history.Thread{History: whole}), nil
		})
		if _, err := collect(reader.ByTime(5)); !errors.Is(err, gone) {
			t.Errorf("request %d failed, and it says %v", failing, err)
		}
	}
}

func TestACallIsLateOnlyBeyondTheWindow(t *testing.T) {
	const window, size = 6, 2
	for overtaken, inPlace := range map[int]bool{window: true, window + size: false} {
		var whole []history.Entry
		for i := range int64(20) {
			whole = append(whole, history.Entry{Seq: i + 1, At: time.Unix(2*i, 0)})
		}
		whole[12].At = whole[12-overtaken].At.Add(-time.Second)
		requests := 0
		reader, _ := history.NewReader(size, func(r history.Range) (history.Thread, error) {
			requests++
			return r.Select(history.Thread{History: whole}), nil
		})
		for page, err := range reader.ByTime(window) {
			if len(page) > 0 || err != nil {
				break
			}
		}
		if want := window/size + 1; requests != want {
			t.Errorf("the first entries took %d requests, want %d", requests, want)
		}
		got, _ := collect(reader.ByTime(window))
		if slices.IsSortedFunc(got, history.Compare) != inPlace {
			t.Errorf("overtaken by %d: got %v", overtaken, got)
		}
		slices.SortFunc(got, func(a, b history.Entry) int { return int(a.Seq - b.Seq) })
		if diff := cmp.Diff(whole, got); diff != "" {
			t.Errorf("overtaken by %d: %s", overtaken, diff)
		}
	}
}
