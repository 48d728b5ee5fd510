package web

import (
	"bytes"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/parley/parley/internal/plain"
)

// bodies spares the collector a page of JSON for each request.
var bodies = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// Buffer lends an empty buffer until done is called.
func Buffer() (body *bytes.Buffer, done func()) {
	body = bodies.Get().(*bytes.Buffer)
	body.Reset()
	return body, func() { bodies.Put(body) }
}

// Respond sends a view as JSON, or as a page or text made from that JSON for a
// caller who prefers one.
func Respond(w http.ResponseWriter, r *Request, status int, view any) error {
	buffer, done := Buffer()
	defer done()
	if err := Encode(buffer, view); err != nil {
		return err
	}
	body := buffer.Bytes()
	switch r.Format() {
	case HTML:
		return jsonPage.Render(w, r, status, jsonView{Title: http.StatusText(status), JSON: indent(body)})
	case Text:
		return sendFields(w, status, body)
	default:
		return Send(w, status, "application/json", body)
	}
}

// Marshal is compact JSON with a final line break. It leaves & < > alone, since
// agents copy URLs out of it as they stand.
func Marshal(view any) ([]byte, error) {
	var body bytes.Buffer
	err := Encode(&body, view)
	return body.Bytes(), err
}

// Encode is Marshal onto the end of a buffer.
func Encode(body *bytes.Buffer, view any) error {
	encoder := json.NewEncoder(body)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(view)
}

// Send writes a whole UTF-8 body of the given media type, in one part or several.
func Send(w http.ResponseWriter, status int, mediaType string, body ...[]byte) error {
	length := 0
	for _, part := range body {
		length += len(part)
	}
	w.Header()["Content-Type"] = []string{mediaType + "; charset=utf-8"}
	w.Header()["Content-Length"] = []string{strconv.Itoa(length)}
	w.WriteHeader(status)
	for _, part := range body {
		_, _ = w.Write(part) // a caller that has gone cannot be told
	}
	return nil
}

// Nullable is null in JSON for the empty string.
func Nullable[T ~string](value T) *T {
	if value == "" {
		return nil
	}
	return &value
}

// sendFields writes a JSON object as "name: value" lines, in the same order. A
// string keeps its JSON quoting wherever that is needed to show it exactly.
func sendFields(w http.ResponseWriter, status int, object []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(object))
	if _, err := decoder.Token(); err != nil {
		return err
	}
	var lines bytes.Buffer
	for decoder.More() {
		name, err := decoder.Token()
		if err != nil {
			return err
		}
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return err
		}
		shown := string(value)
		if text, err := strconv.Unquote(shown); err == nil && text == strings.Trim(plain.Line(text), "\" \t") && text != "" {
			shown = text
		}
		lines.WriteString(name.(string) + ": " + plain.Line(shown) + "\n")
	}
	return Send(w, status, TypeText, lines.Bytes())
}

func indent(body []byte) string {
	var indented bytes.Buffer
	_ = json.Indent(&indented, body, "", "  ") // Marshal's output is valid
	return indented.String()
}
