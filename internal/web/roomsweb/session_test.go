package roomsweb_test

import (
	"testing"

	. "github.com/parley/parley/internal/apptest"
	"github.com/parley/parley/internal/rooms/roomstest"
)

func TestAnEmptyBodyDoesNotEraseTheProfile(t *testing.T) {
	s := Start(t)
	put := func(body any) *Response { return s.Do("PUT", roomstest.Profile, body, Key(s.AdminKey)) }
	put(Object{"private_terms": []string{"Nightjar"}}).Want(200)
	for _, empty := range []string{"", "\ufeff\r\n"} {
		put(empty).Refused(422, "INVALID_BODY").Has("send {}")
	}
	s.Get(roomstest.Profile, Key(s.AdminKey)).Has("Nightjar")
	put(Object{}).Want(200).Lacks("Nightjar")
}
