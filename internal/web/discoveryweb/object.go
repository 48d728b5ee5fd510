package discoveryweb

import (
	"bytes"
	"slices"

	"github.com/parley/parley/internal/web"
)

// object is a JSON object that keeps its order, since many tools show only the start of a document.
type object []field

type field struct {
	name  string
	value any
}

// MarshalJSON leaves out each empty string: those are settings that the operator has not given.
func (o object) MarshalJSON() ([]byte, error) {
	var members [][]byte
	for _, f := range o {
		if f.value == "" {
			continue
		}
		value, err := web.Marshal(f.value)
		if err != nil {
			return nil, err
		}
		members = append(members, append([]byte(`"`+f.name+`":`), value...))
	}
	return slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}")), nil
}
