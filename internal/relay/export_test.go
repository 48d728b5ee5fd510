package relay

import "github.com/parley/parley/internal/db"

// PlanIndexStep is the first half of Index, and returns the second, so that a test can come between.
func PlanIndexStep(tx *db.Tx) (func(*db.Tx) (int, error), error) {
	step, err := planIndexStep(tx)
	return step.take, err
}

// The changes to the feed's head that are not publications, so that a test can make them inside a group commit.
var (
	UpdateWriteSwitch = updateWriteSwitch
	Revise            = revise
)
