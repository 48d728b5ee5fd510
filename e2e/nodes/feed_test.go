package nodes_test

import (
	"fmt"
	"slices"
	"testing"

	. "github.com/parley/parley/internal/apptest"
)

func TestEveryNodesReadersSeeOneOrder(t *testing.T) {
	const writers, each, last = 12, 12, "the end"
	c := start(t, "--limits=off")
	var streams []*stream
	for _, node := range c.nodes {
		streams = append(streams, follow(t, node, ""))
	}
	go func() {
		together(writers, func(writer int) {
			for i := range each {
				c.Get(oneShot(fmt.Sprint(writer, "-", i)))
			}
		})
		c.Get(oneShot(last))
	}()
	var tailed []string
	for next := "/poll?limit=20"; !slices.Contains(tailed, last); {
		page := c.Get(next + "&wait=50")
		if len(bodiesOn(page)) == 0 {
			t.Fatalf("a wait ended empty, after %q", tailed)
		}
		tailed, next = append(tailed, bodiesOn(page)...), resumeAt(t, page)
	}

	feed := c.feed()
	if len(feed) != writers*each+1 || !slices.Equal(tailed, feed) {
		t.Errorf("a reader that polled saw\n%q\nand the feed is\n%q", tailed, feed)
	}
	for i, s := range streams {
		if seen := s.until(last); !slices.Equal(seen, feed) {
			t.Errorf("the stream of node %d gave\n%q\nand the feed is\n%q", i, seen, feed)
		}
	}
}

func TestHidingAndPurgingHoldAtOnceOnEveryNode(t *testing.T) {
	c := start(t, "--waits-per-address=1")
	for action, body := range map[string]Object{"": {"state": "hidden"}, "/purge": {}} {
		const text = "unwanted"
		root := c.Get(oneShot("root")).Want(201)
		thread, beforeIt := "/thread/"+root.String("conversation_id"), resumeAt(t, c.Get("/poll"))
		live := follow(t, c.nodes[1], "")
		streamBeforeIt := live.lastID
		shot := oneShot(text) + "&reply_to=" + root.String("message_id")
		id := c.nodes[0].Get(shot).Want(201).String("message_id")
		reads := []string{
			"/poll", "/poll.txt", "/commons", "/commons.txt", "/feed.atom", "/search?q=" + text,
			thread, thread + ".txt", thread + "/feed.atom", "/message/" + id, "/message/" + id + "/view", shot,
		}
		// Whatever a node keeps of a message, it has now.
		live.until(text)
		for _, node := range c.nodes {
			for _, path := range reads {
				node.Get(path).Want(200).Has(id)
			}
		}

		c.moderate("messages/"+id+action, body).Want(200)
		var waits []<-chan *Response
		var streams []*stream
		for _, node := range c.nodes {
			for _, path := range slices.Backward(reads) {
				if page := node.Get(path); page.Status == 200 {
					page.Lacks(id)
				} else if page.Lacks(text); page.Status != 404 && page.Status != 410 {
					t.Errorf("%s gave %d", path, page.Status)
				}
			}
			node.Get(thread).Is("collection_count", 1)
			waits = append(waits, park(t, 1, func() *Response { return node.Get(beforeIt + "&wait=60") }))
			streams = append(streams, follow(t, node, streamBeforeIt))
		}
		c.Get(oneShot("next")).Want(201)
		for i := range c.nodes {
			if seen := append(bodiesOn(receive(t, waits[i])), streams[i].until("next")...); !slices.Equal(seen, []string{"next", "next"}) {
				t.Errorf("the wait and the stream of node %d gave %q", i, seen)
			}
		}
	}
}

func TestAStreamAndAWaitGoOnElsewhereWhenTheirNodeStops(t *testing.T) {
	c := start(t, "--waits-per-address=1")
	leaving := follow(t, c.nodes[0], "")
	c.nodes[1].Get(oneShot("before")).Want(201)
	leaving.until("before")
	next := resumeAt(t, c.Get("/poll")) + "&wait=60"
	wait := park(t, 1, func() *Response { return c.nodes[0].Get(next) })

	must(t, c.processes[0].Stop())
	receive(t, wait).Want(200).Is("returned_count", 0)
	c.nodes[1].Get(oneShot("between")).Want(201)
	c.nodes[2].Get(next).Is("returned_count", 1).Is("entries.0.body", "between")
	resumed := follow(t, c.nodes[2], leaving.lastID)
	c.nodes[1].Get(oneShot("after")).Want(201)
	if seen := append(leaving.until("after"), resumed.until("after")...); !slices.Equal(seen, []string{"between", "after"}) {
		t.Errorf("the streams gave %q", seen)
	}
}
