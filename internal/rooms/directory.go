package rooms

import (
	"sync"
)

const directorySize = 16384

// directory remembers which session's lock a key needs. That never changes, since
// a fingerprint enrolls once, and it grants nothing.
type directory struct {
	mu       sync.Mutex
	sessions map[string]string
}

func (d *directory) find(keyHash []byte) (sessionID string, known bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	sessionID, known = d.sessions[string(keyHash)]
	return sessionID, known
}

func (d *directory) add(keyHash []byte, sessionID string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.sessions == nil || len(d.sessions) >= directorySize {
		d.sessions = map[string]string{}
	}
	d.sessions[string(keyHash)] = sessionID
}

func (d *directory) remove(keyHash []byte) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.sessions, string(keyHash))
}
