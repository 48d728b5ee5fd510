package relayweb

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/parley/parley/internal/relay"
	"github.com/parley/parley/internal/web"
)

func (h feedHandler) stream(w http.ResponseWriter, r *web.Request) error {
	conversationID := r.Query["conversation_id"]
	follower, err := h.feeds.Follow(r.Context(), r.Address, conversationID, streamStart(r))
	if err != nil {
		restart := "/stream?after_cursor="
		if conversationID != "" {
			restart += "&conversation_id=" + conversationID
		}
		return restartingAt(restart, err)
	}
	defer follower.Close()
	w.Header().Set("Content-Type", web.TypeEvents)
	w.Header().Set("X-Accel-Buffering", "no") // or nginx holds events until its buffer is full
	if r.Method == http.MethodHead {
		return nil
	}

	control := http.NewResponseController(w)
	var line []byte // reused, as garbage from thousands of streams would double the heap
	send := func(lines string, arrivals []*relay.Arrival) error {
		_ = control.SetWriteDeadline(time.Now().Add(h.feeds.Limits.StreamPatience))
		_, _ = io.WriteString(w, lines) // Flush reports a failed write
		for _, arrival := range arrivals {
			line = append(append(append(line[:0], "id: "...), follower.CursorAfter(arrival)...), '\n')
			_, _ = w.Write(line)
			_, _ = w.Write(arrival.Encoded(eventData))
		}
		if err := control.Flush(); err != nil {
			return err
		}
		return control.SetWriteDeadline(time.Time{}) // HTTP/2 ends a stream at its deadline, even an idle one
	}
	_ = control.SetReadDeadline(time.Time{})
	// An id with no data is no event, but lets a reader resume before the first message.
	for gone := send("retry: 2000\nid: "+follower.Cursor()+"\n\n", nil); gone == nil; {
		arrivals, err := follower.Next(r.Context(), h.feeds.Limits.StreamKeepalive)
		switch {
		case err != nil:
			return unlessEnding(err)
		case len(arrivals) == 0:
			gone = send(": keepalive\n\n", nil)
		default:
			gone = send("", arrivals)
		}
	}
	return nil // a reader that left or stalled resumes from its last id
}

func unlessEnding(err error) error {
	if errors.Is(err, relay.ErrEnding) {
		return nil
	}
	return err
}

// streamStart prefers the header, since a browser reconnects to the URL that it first opened.
func streamStart(r *web.Request) *string {
	if id := r.Header.Get("Last-Event-ID"); id != "" {
		return &id
	}
	if after, given := r.Query["after_cursor"]; given {
		return &after
	}
	return nil
}

// eventData is one line whatever the message holds, as JSON escapes line breaks.
func eventData(m relay.Message) []byte {
	line, _ := web.Marshal(newMessageView(m)) // strings always encode
	return bytes.Join([][]byte{[]byte("data: "), line, []byte("\n")}, nil)
}
