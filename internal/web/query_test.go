package web

import (
	"net/url"
	"testing"
	"unicode/utf8"

	"github.com/parley/parley/internal/problem"
)

func FuzzQuery(f *testing.F) {
	for _, seed := range []string{"message=wait;%20try", "message=100%", "message=%FF", "a&amp;message=b", "&&fresh=%&message"} {
		f.Add(seed)
	}
	params := []Param{{Name: "message"}}
	f.Fuzz(func(t *testing.T, raw string) {
		values, err := ParseQuery(raw, params)
		if err != nil && !problem.Is(err, problem.Invalid) || len(values) > 1 || !utf8.ValidString(values["message"]) {
			t.Errorf("got %q, %v", values, err)
		}
		values, err = ParseQuery("message="+url.QueryEscape(raw), params)
		if valid := utf8.ValidString(raw); valid != (err == nil) || valid && values["message"] != raw {
			t.Errorf("encoded text came back as %q, %v", values, err)
		}
	})
}
