package linkwords

import (
	"bytes"
	"encoding/base64"
	"strings"
	"testing"
)

func TestEveryByteSurvivesEveryForm(t *testing.T) {
	for b := range 256 {
		for _, size := range []int{16, 32} {
			value := bytes.Repeat([]byte{byte(b)}, size)
			for _, form := range []string{Encode(value), base64.RawURLEncoding.EncodeToString(value)} {
				if got, err := Decode(form); err != nil || !bytes.Equal(got, value) || len(form) > 2+5*size {
					t.Fatalf("%s: got %x, %v", form, got, err)
				}
			}
		}
	}
}

func TestMalformedValuesNameTheirCause(t *testing.T) {
	for text, cause := range map[string]string{
		"":                                 "must begin with w1-",
		Encode(make([]byte, 15)):           "15 words",
		Encode(make([]byte, 15)) + "-zzzz": "word 16",
		strings.Repeat("!", 22):            "not valid base64url",
	} {
		if _, err := Decode(text); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: got %v, want %q", text, err, cause)
		}
	}
}
