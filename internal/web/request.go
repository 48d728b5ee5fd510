package web

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/netip"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/parley/parley/internal/account"
	"github.com/parley/parley/internal/problem"
)

// Request is an HTTP request with what the router has established about it.
type Request struct {
	*http.Request
	Site    *Site
	Route   *Route
	Origin  string          // this server's scheme and host, for absolute URLs
	Address netip.Addr      // the caller, as far as trusted proxies vouch
	Account account.Account // set on routes that need one
	Query   Values
}

// Key returns the bearer key from either header that may carry one.
func (r *Request) Key() string {
	if key := r.Header.Get("X-FairyStack-Agent-Token"); key != "" {
		return key
	}
	if scheme, key, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(key)
	}
	return ""
}

// Invalid returns the refusal for bad input, of the kind that this part of the API uses.
func (r *Request) Invalid(code, format string, args ...any) *problem.Error {
	return problem.New(invalidKind(r.URL.Path), code, format, args...)
}

// ReadBody returns the body, or problem.TooLarge past maxBytes.
func (r *Request) ReadBody(maxBytes int64) ([]byte, error) {
	var body []byte
	var err error
	if r.ContentLength <= maxBytes {
		body, err = io.ReadAll(io.LimitReader(r.Body, maxBytes+1))
	}
	if err != nil {
		return nil, problem.New(problem.Invalid, "BODY_INCOMPLETE", "The request body did not arrive whole.").Next("Send the request again.")
	}
	if r.ContentLength > maxBytes || int64(len(body)) > maxBytes {
		return nil, problem.New(problem.TooLarge, "BODY_TOO_LARGE", "The request body is over the limit of %d bytes.", maxBytes).Next("Send less.")
	}
	return body, nil
}

// DecodeJSON reads a JSON object of at most maxBytes into a struct, and names the
// field that is unknown or of the wrong type. An empty body counts as {}.
func (r *Request) DecodeJSON(into any, maxBytes int64) error {
	body, err := r.ReadBody(maxBytes)
	if body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff"))); err != nil || len(body) == 0 {
		return err
	}
	if !utf8.Valid(body) {
		return r.Invalid("INVALID_BODY", "The body is not valid UTF-8.")
	}
	if body[0] != '{' {
		return r.Invalid("INVALID_BODY", "The body must be a JSON object.")
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return r.Invalid("INVALID_BODY", "%s must be %s.", mismatch.Field, describeType(mismatch.Type))
	}
	if err != nil {
		return r.Invalid("INVALID_BODY", "The JSON body is not valid: %.200s.", strings.TrimPrefix(err.Error(), "json: "))
	}
	if decoder.InputOffset() < int64(len(body)) {
		return r.Invalid("INVALID_BODY", "The body goes on after its JSON object.")
	}
	return nil
}

func describeType(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "a list"
	case reflect.Struct, reflect.Map:
		return "an object"
	case reflect.Float32, reflect.Float64:
		return "a number"
	default:
		return "a whole number"
	}
}
