package app

import (
	"context"
	"crypto/hmac"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/parley/parley/internal/db"
	"github.com/parley/parley/internal/secret"
)

// The files of the data folder.
const (
	DatabaseFile = "parley.db"
	SecretFile   = "secret"
	AdminKeyFile = "admin.key"
	// URLFile tells commands on the same machine where the server listens.
	URLFile = "server.url"
)

// Path names a file in the data folder.
func (s Storage) Path(name string) string { return filepath.Join(s.Data, name) }

// Open creates the data folder if need be, and opens the database.
func (s Storage) Open(ctx context.Context, now func() time.Time, log *slog.Logger) (*db.DB, error) {
	if s.Database != "" && !strings.HasPrefix(s.Database, "postgres://") && !strings.HasPrefix(s.Database, "postgresql://") {
		return nil, errors.New("--database: expected a postgres:// URL; leave it unset for SQLite in the data folder")
	}
	if err := os.MkdirAll(s.Data, 0o700); err != nil {
		return nil, fmt.Errorf("--data: %w", err)
	}
	return db.Open(ctx, db.Config{Path: s.Path(DatabaseFile), URL: s.Database, Now: now, Log: log})
}

// SaveAdminKey writes admin.key: the key alone.
func (s Storage) SaveAdminKey(key string) error { return secret.WriteFile(s.Path(AdminKeyFile), key) }

// LoadSecret returns the deployment secret. The first start makes one; every
// later start must present the one that the database was first used with.
func (s Storage) LoadSecret(ctx context.Context, database *db.DB) (deployment secret.Secret, err error) {
	err = database.Write(ctx, "deployment", func(tx *db.Tx) error {
		recorded, err := db.Value[[]byte](tx.Row(`SELECT secret_check FROM deployment`))
		first := db.Missing(err)
		if err != nil && !first {
			return err
		}
		if deployment, err = s.readSecret(first); err != nil {
			return err
		}
		check := deployment.Derive("deployment check")
		if first {
			return tx.Exec(`INSERT INTO deployment (id, secret_check) VALUES (1, $1)`, check)
		}
		if !hmac.Equal(check, recorded) {
			return errors.New("this database belongs to another deployment secret: set PARLEY_SECRET to that one")
		}
		return nil
	})
	return deployment, err
}

func (s Storage) readSecret(mayCreate bool) (secret.Secret, error) {
	if s.Secret != "" {
		return secret.Parse(s.Secret)
	}
	saved, err := os.ReadFile(s.Path(SecretFile))
	switch {
	case errors.Is(err, fs.ErrNotExist) && mayCreate:
		saved = []byte(secret.Random(32))
		err = secret.WriteFile(s.Path(SecretFile), string(saved))
	case errors.Is(err, fs.ErrNotExist):
		err = fmt.Errorf("this database has a deployment secret, but %s is missing: set PARLEY_SECRET to it", s.Path(SecretFile))
	}
	if err != nil {
		return secret.Secret{}, err
	}
	return secret.Parse(string(saved))
}
