package wake_test

import (
	"testing"

	. "github.com/parley/parley/internal/apptest"
)

func TestNewWindowCancelsAWakeThatBeganUnderReview(t *testing.T) {
	answer, release := slow("Unreviewed.")
	defer release()
	s := start(t, says(answer))
	s.room.Enable(Object{"review": true}).Want(200)
	s.midTurn("Hello")
	s.room.Enable().Want(200)
	s.drained()
	s.wantPublished()
	s.policy().Is("policy.status", "active").Is("policy.wakes_used", 0)
}

func TestOwnersPauseCancelsARequestedReply(t *testing.T) {
	answer, release := slow("Too late.")
	defer release()
	s := start(t, says(answer))
	s.ask("Answer them", Object{"reply_to_participant": "guest"}).Want(201)
	s.arrival()
	s.room.Enable(Object{"enabled": false}).Want(200)
	s.drained()
	s.wantPublished()
}
