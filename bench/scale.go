package main

import (
	"fmt"
	"time"
)

// writesPerRound is a count and not a time, so that the small store stays small.
const writesPerRound = 10_000

func scaleTrials(s *store) []trial {
	return []trial{
		{name: "Poll, one busy page", work: s.busyPoll()},
		{name: "Poll, varied cursors", work: s.variedPoll()},
		{name: "Thread", work: s.thread()},
		{name: "Count", work: s.count()},
		{name: "Search", work: s.search(), clients: 1},
		{name: "Publish", work: s.publish(), count: writesPerRound},
		{name: "Peer post", work: s.peerPost(), count: writesPerRound},
	}
}

// scale measures a small and a large store in turns. Each round has a new small one.
func (b *bench) scale() error {
	large, err := b.start(b.keep)
	if err != nil {
		return err
	}
	defer large.Kill()
	if err := large.fill(b.stored); err != nil {
		return err
	}
	if err := large.Restart(); err != nil {
		return err
	}
	atSmall, atLarge := results{}, results{}
	for range b.rounds {
		if err := b.scaleRound(large, atSmall, atLarge); err != nil {
			return err
		}
	}
	memory, err := large.Memory()
	if err != nil {
		return err
	}

	heading("A large store", "Work", fmt.Sprint(smallStore, " stored"), fmt.Sprint(b.stored, " stored"), "Time taken", "Target")
	for _, t := range scaleTrials(large) {
		few, many := atSmall.median(t.name), atLarge.median(t.name)
		ratio := few.rate() / many.rate()
		if t.clients == 1 {
			row(t.name+", one connection", few, fmt.Sprint(many, ", slowest ", millis(many.percentile(100))), factor(ratio), verdict(many.percentile(99) < 50*time.Millisecond, "p99 under 50 ms"))
		} else {
			row(t.name, few, many, factor(ratio), verdict(ratio <= 1.5, "1.5×"))
		}
	}
	row("Memory, peak", "", megabytes(memory.Peak), "", verdict(memory.Peak < 150, "150 MB"))
	row("Start after kill -9", "", millis(large.Startup), "", verdict(large.Startup < time.Second, "1 s"))
	return nil
}

func (b *bench) scaleRound(large *store, atSmall, atLarge results) error {
	small, err := b.start("")
	if err != nil {
		return err
	}
	defer small.Kill()
	if err := small.fill(smallStore); err != nil {
		return err
	}
	onLarge := scaleTrials(large)
	for i, onSmall := range scaleTrials(small) {
		if err := b.round(atSmall, onSmall); err != nil {
			return err
		}
		if err := b.round(atLarge, onLarge[i]); err != nil {
			return err
		}
	}
	return nil
}
