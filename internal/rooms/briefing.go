package rooms

// How many of the newest events a briefing holds. The agent bounds their size.
const (
	briefedSteering    = 100
	briefedAssessments = 20
	briefedExchange    = 60
)

// Briefing is all that a turn may know. One that publishes is told of one guest only.
type Briefing struct {
	Profile                         PublicProfile
	Mandate, Instruction            string
	Steering, Assessments, Exchange []Event
}

func (r *Room) brief(turn Turn) (b Briefing, err error) {
	owner, err := profileOf(r.tx, r.OwnerID)
	if err != nil {
		return b, err
	}
	b.Profile, b.Mandate = owner.PublicProfile, owner.Mandate
	if b.Steering, err = r.latestNotes(briefedSteering, KindSteering, turn.guest); err != nil {
		return b, err
	}
	if b.Assessments, err = r.latestNotes(briefedAssessments, KindAssessment, turn.guest); err != nil {
		return b, err
	}
	if b.Exchange, err = r.latestExchange(briefedExchange, turn.guest); err != nil || turn.Wake {
		return b, err
	}
	prompt, err := r.eventAt(turn.cause)
	b.Instruction = prompt.Text
	return b, err
}
