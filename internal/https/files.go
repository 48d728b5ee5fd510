package https

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"time"
)

const rereadEvery = 10 * time.Second

// files serves the last good pair that it read, since a renewal replaces the two files one at a time.
type files struct {
	certPath, keyPath string
	now               func() time.Time
	log               *slog.Logger

	mu        sync.Mutex
	pair      *tls.Certificate
	readAt    time.Time
	complaint string // the last one logged
}

func (s Settings) openFiles(now func() time.Time, log *slog.Logger) (*Source, error) {
	f := &files{certPath: s.TLSCert, keyPath: cmp.Or(s.TLSKey, s.TLSCert), now: now, log: log}
	if err := f.read(); err != nil {
		return nil, err
	}
	return &Source{
		Certificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return f.current(), nil },
		Expiry:      func() time.Time { return f.current().Leaf.NotAfter },
		Obtain:      func() {},
		Challenges:  func(next http.Handler) http.Handler { return next },
	}, nil
}

func (f *files) current() *tls.Certificate {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.now().Sub(f.readAt).Abs() < rereadEvery {
		return f.pair
	}
	if err := f.read(); err == nil {
		f.complaint = ""
	} else if err.Error() != f.complaint {
		f.complaint = err.Error()
		f.log.Error("cannot load the renewed certificate, so the previous one stays in use", "error", err)
	}
	return f.pair
}

func (f *files) read() error {
	f.readAt = f.now()
	pair, err := readPair(f.certPath, f.keyPath)
	if err != nil || f.pair != nil && slices.EqualFunc(pair.Certificate, f.pair.Certificate, bytes.Equal) {
		return err
	}
	f.pair = pair
	f.log.Info("loaded the certificate", "names", pair.Leaf.DNSNames, "expires", pair.Leaf.NotAfter)
	if f.readAt.After(pair.Leaf.NotAfter) {
		f.log.Warn("the certificate has expired, so clients will refuse it", "file", f.certPath)
	}
	return nil
}

func readPair(certPath, keyPath string) (*tls.Certificate, error) {
	chain, err := readCertificates(certPath)
	if err != nil {
		return nil, fmt.Errorf("--tls-cert: %w", err)
	}
	key, err := readKey(keyPath)
	if err != nil {
		return nil, fmt.Errorf("--tls-key: %w", err)
	}
	pair, err := tls.X509KeyPair(chain, key)
	if err != nil {
		return nil, fmt.Errorf("the key in %s does not go with the first certificate in %s, which must be the server's own: %w", keyPath, certPath, err)
	}
	return &pair, nil
}
