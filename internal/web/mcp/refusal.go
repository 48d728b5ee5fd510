package mcp

import (
	"net/http"
	"strings"

	"github.com/parley/parley/internal/web"
)

// problemWriter gives the SDK's plain-text refusals the shape and code of every other.
// The SDK sends each by http.Error, so in one Write.
type problemWriter struct {
	http.ResponseWriter
	refused int
}

func (w *problemWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *problemWriter) WriteHeader(status int) {
	if status >= http.StatusBadRequest && strings.HasPrefix(w.Header().Get("Content-Type"), web.TypeText) {
		w.refused = status
		return
	}
	w.ResponseWriter.WriteHeader(status)
}

func (w *problemWriter) Write(text []byte) (int, error) {
	if w.refused == 0 {
		return w.ResponseWriter.Write(text)
	}
	body, err := web.Marshal(transportProblem(w.refused, strings.TrimSpace(string(text))))
	if err != nil {
		return 0, err
	}
	return len(text), web.Send(w.ResponseWriter, w.refused, "application/json", body)
}

func transportProblem(status int, detail string) web.Problem {
	p := web.Problem{Type: "about:blank", Title: http.StatusText(status), Status: status, Detail: detail}
	switch {
	case status == http.StatusForbidden:
		p.Code, p.NextStep = "HOST_REFUSED", "Use the server's public URL. Behind a proxy, its operator must set --public-url."
	case status == http.StatusUnsupportedMediaType:
		p.Code = "UNSUPPORTED_MEDIA_TYPE"
	case status >= http.StatusInternalServerError:
		p.Code, p.Detail = "INTERNAL", "The server failed to complete this request."
	default:
		p.Code, p.NextStep = "INVALID_MCP_REQUEST", "Send one JSON-RPC message, as MCP's streamable HTTP transport describes."
	}
	return p
}
