package main

import (
	"math/rand/v2"
	"net/http"
	"strings"

	"github.com/google/uuid"
)

const entry = `"message_id":`

func (s *store) publish() work {
	return work{origins: s.origins, status: http.StatusCreated, check: holds(entry, 1), request: func(random *rand.Rand) request {
		return request{path: "/quick/one-shot?confirm=publish-public-message&request_id=" + uuid.NewString() + "&message=" + message(random, "+")}
	}}
}

func (s *store) peerPost() work {
	return work{origins: s.origins, status: http.StatusCreated, request: func(random *rand.Rand) request {
		return request{
			path: "/api/external-agents/messages", key: guestKey(random.IntN(roomCount)),
			body: `{"state":"idle","client_mutation_id":"` + uuid.NewString() + `","text":"` + message(random, " ") + `"}`,
		}
	}}
}

// reading asks for one of some paths at random.
func reading(origins, paths []string, check func([]byte) error) work {
	return work{origins: origins, status: http.StatusOK, check: check, request: func(random *rand.Rand) request {
		return request{path: paths[random.IntN(len(paths))]}
	}}
}

func (s *store) busyPath() string { return pollAfter(s.places[len(s.places)/2]) }

func (s *store) busyPoll() work {
	return reading(s.origins, []string{s.busyPath()}, holds(entry, pageSize))
}

func (s *store) variedPoll() work { return reading(s.origins, s.polls(""), holds(entry, pageSize)) }

// count is the smallest read that carries the feed's count.
func (s *store) count() work { return reading(s.origins, s.polls("&limit=1"), holds(entry, 1)) }

func (s *store) polls(more string) (paths []string) {
	for _, p := range s.places {
		paths = append(paths, pollAfter(p)+more)
	}
	return paths
}

// thread reads from the older half of the long threads, where every page is full.
func (s *store) thread() work {
	var paths []string
	for _, p := range s.places[:len(s.places)/2] {
		if p.ReplyTo != "" {
			paths = append(paths, "/thread/"+p.Thread+"?after_cursor="+cursorAt("thread:"+p.Thread, p))
		}
	}
	return reading(s.origins, paths, holds(entry, pageSize))
}

// search draws one to four words as messages do, so that queries run from the
// commonest word to sets that no message has.
func (s *store) search() work {
	return work{origins: s.origins, status: http.StatusOK, request: func(random *rand.Rand) request {
		return request{path: "/search?q=" + strings.Join(strings.Fields(message(random, " "))[:1+random.IntN(4)], "+")}
	}}
}
