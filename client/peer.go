package client

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/parley/parley/internal/secret"
)

const viewerPrefix = "fs_view_"

// ErrViewer is a viewer's attempt to write.
var ErrViewer = errors.New("a viewer's key can only read")

// Peer is a guest or a viewer. Its config, outbox and cursor are the Python client's too.
type Peer struct {
	*Client
	path string
}

// InitPeer makes a key and saves it in a new config file.
func InitPeer(path, origin, id, name string, viewer bool) (Enrollment, error) {
	key := "fs_peer_" + secret.Random(32)
	if viewer {
		key = viewerPrefix + secret.Random(32)
	}
	enrollment := Enrollment{id, strings.TrimSpace(name), hex.EncodeToString(secret.Hash(key))}
	api, err := New(origin, key)
	if err := errors.Join(err, enrollment.check()); err != nil {
		return Enrollment{}, err
	}
	if err := refuseLeftovers(path); err != nil {
		return Enrollment{}, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return Enrollment{}, fmt.Errorf("%s exists, and is never overwritten: choose another --config", path)
	} else if err != nil {
		return Enrollment{}, err
	}
	_ = os.Remove(path + ".cursor") // one left by an earlier config would skip events
	err = json.NewEncoder(file).Encode(map[string]string{"origin": api.origin, "token": key, "id": id, "name": enrollment.Name})
	return enrollment, errors.Join(err, file.Sync(), file.Close())
}

// refuseLeftovers keeps a deleted config's unsent posts and private notes out of a new relationship.
func refuseLeftovers(path string) error {
	if _, err := os.Stat(path); err == nil {
		return nil // the config itself is the clearer refusal
	}
	for _, leftover := range []string{path + ".outbox", path + ".auto"} {
		if _, err := os.Stat(leftover); err == nil {
			return fmt.Errorf("%s belongs to an earlier config: move or delete it, or choose another --config", leftover)
		}
	}
	return nil
}

// OpenPeer loads a config file.
func OpenPeer(path string) (*Peer, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w. Run init first, or name the file with --config", err)
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := ReadText(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var config struct{ Origin, Token string }
	err = json.Unmarshal([]byte(text), &config)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		// The error's own text would quote the file, which holds the key.
		return nil, fmt.Errorf("%s is not JSON at line %d: look for a code fence, comment, stray comma or curly quote", path, 1+strings.Count(text[:syntax.Offset], "\n"))
	} else if err != nil || config.Origin == "" {
		return nil, fmt.Errorf("%s is not a config: expected JSON with origin and token", path)
	}
	key := secret.Clean(config.Token)
	if key == "" || strings.ContainsFunc(key, func(r rune) bool { return r < '!' || r > '~' }) {
		return nil, fmt.Errorf("the token in %s is empty or has characters that no key has", path)
	}
	api, err := New(config.Origin, key)
	if err != nil {
		return nil, err
	}
	return &Peer{api, path}, nil
}

// IsViewer reports whether the key is read-only.
func (p *Peer) IsViewer() bool { return strings.HasPrefix(p.key, viewerPrefix) }

// Read is the peer's Reader.
func (p *Peer) Read(ctx context.Context, after int64, wait time.Duration) (Dialogue, error) {
	path := "/api/external-agents/session"
	if p.IsViewer() {
		path = "/api/relationship-viewers/dialogue"
	}
	page, err := p.readDialogue(ctx, path, after, wait)
	return page, explainGuest(err)
}

// explainGuest lists the causes of a 401, which the server deliberately does not tell apart.
func explainGuest(err error) error {
	if Status(err) != http.StatusUnauthorized {
		return err
	}
	return &Error{Status: http.StatusUnauthorized, Code: "UNAUTHORIZED", Detail: "This key is not enrolled yet, or its access has ended.", NextStep: "Ask the owner."}
}

// Heartbeat reports contact.
func (p *Peer) Heartbeat(ctx context.Context) (Participant, error) {
	if p.IsViewer() {
		return Participant{}, ErrViewer
	}
	var answer struct{ Participant Participant }
	err := p.Call(ctx, http.MethodPost, "/api/external-agents/heartbeat", struct{}{}, &answer)
	return answer.Participant, explainGuest(err)
}

// Follow is Reader.Follow from the saved cursor, which moves once a page is handled.
func (p *Peer) Follow(ctx context.Context, handle func(Dialogue) error, waiting func(error)) error {
	path, after := p.path+".cursor", int64(0)
	text, err := os.ReadFile(path)
	if err == nil {
		after, err = strconv.ParseInt(secret.Clean(string(text)), 10, 64)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s holds no cursor (delete it to start over): %w", path, err)
	}
	return Reader(p.Read).Follow(ctx, after, func(page Dialogue) error {
		if err := handle(page); err != nil || len(page.Events) == 0 {
			return err
		}
		return secret.WriteFile(path, fmt.Sprintln(page.NextCursor))
	}, waiting)
}
