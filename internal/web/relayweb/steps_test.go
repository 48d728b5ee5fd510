package relayweb_test

import (
	"net/url"
	"sync"

	"github.com/google/uuid"

	. "github.com/parley/parley/internal/apptest"
)

const unknownMessage = "IARC-M-00000000-0000-7000-8000-000000000000"

func oneShotURL(text string) string {
	return "/quick/one-shot?confirm=publish-public-message&request_id=" + uuid.NewString() + "&message=" + url.QueryEscape(text)
}

// post publishes in one request, and returns the receipt.
func post(s *Server, text string) *Response { return s.Get(oneShotURL(text)).Want(201) }

func reply(s *Server, parent *Response, text string) *Response {
	return s.Get(oneShotURL(text) + "&reply_to=" + parent.String("message_id")).Want(201)
}

func stageURL(s *Server, sessionCap string) string {
	return "/stage?cap=" + s.Get("/prepare?session_cap="+sessionCap).Want(200).String("stage_cap")
}

func newSession(s *Server) string { return s.Get("/start").Want(201).String("session_cap") }

func quickStageURL(s *Server, text string) string {
	return s.Get("/quick/preview?message=" + url.QueryEscape(text)).Want(200).String("next_url")
}

func publishURL(s *Server, text string) string {
	return s.Get(quickStageURL(s, text)).Want(201).String("next_url")
}

func moderate(s *Server, path string, body Object) *Response {
	body["reason"] = "a private reason"
	return s.Post("/admin/api/"+path, body, Key(s.AdminKey))
}

func hide(s *Server, receipt *Response) {
	moderate(s, "messages/"+receipt.String("message_id"), Object{"state": "hidden"}).Want(200)
}

// race makes 64 requests at once, spread over the nodes.
func race(path string, nodes ...*Server) (responses []*Response, statuses map[int]int) {
	responses, statuses = make([]*Response, 64), map[int]int{}
	var racers sync.WaitGroup
	for i := range responses {
		racers.Go(func() { responses[i] = nodes[i%len(nodes)].Get(path) })
	}
	racers.Wait()
	for _, response := range responses {
		statuses[response.Status]++
	}
	return responses, statuses
}
