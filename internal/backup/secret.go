package backup

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/parley/parley/internal/app"
	"github.com/parley/parley/internal/compose"
	"github.com/parley/parley/internal/db"
	"github.com/parley/parley/internal/relay"
	"github.com/parley/parley/internal/secret"
)

// ResetSecret binds the database to a new secret, and ends all that was derived
// from the old one, which it does not need. The new one is the job's, or else is
// made and saved in the data folder. It refuses under a running server.
func (j Job) ResetSecret(ctx context.Context) error {
	config, err := j.Existing()
	if err != nil {
		return err
	}
	release, err := db.ClaimAlone(ctx, config)
	if err != nil {
		return err
	}
	defer release() //nolint:errcheck // a claim ends with the process anyway
	database, err := db.OpenOffline(ctx, config)
	if err != nil {
		return err
	}
	defer database.Close()
	if _, err := usableVersion(ctx, database); err != nil {
		return err
	}
	if err := migrateToLatest(ctx, database); err != nil {
		return err
	}
	err = database.Run(ctx, j.Now, func(tx *db.Tx) error {
		// Saved before the commit, so that the database never needs a secret that nobody has.
		next, err := j.nextSecret(tx)
		if err != nil {
			return err
		}
		return voidCapabilities(tx, next)
	})
	if err != nil {
		return err
	}
	return database.Commit()
}

func (j Job) nextSecret(tx *db.Tx) (secret.Secret, error) {
	if j.Secret == "" {
		if err := os.MkdirAll(j.Data, 0o700); err != nil {
			return secret.Secret{}, fmt.Errorf("--data: %w", err)
		}
		return j.NewSecret()
	}
	if _, err := j.MatchSecret(tx); err == nil {
		return secret.Secret{}, errors.New("PARLEY_SECRET holds the present secret: set it to the new one, such as the output of `openssl rand -base64 32`, or unset it to have one made")
	}
	return j.ReadSecret()
}

// voidCapabilities ends stored capabilities by their rows, and signed ones by a new epoch.
func voidCapabilities(tx *db.Tx, deployment secret.Secret) error {
	if err := relay.Void(tx); err != nil {
		return err
	}
	if err := compose.Void(tx); err != nil {
		return err
	}
	return app.BindSecret(tx, deployment.InNewEpoch())
}
