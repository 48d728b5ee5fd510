package app

import (
	"github.com/parley/parley/internal/relay"
	"github.com/parley/parley/internal/web/relayweb"
)

// RelaySettings are the flags of the relay.
type RelaySettings = relay.Settings

func (a *App) addRelay() error {
	settings := a.Settings.RelaySettings
	if err := requirePositive("--", settings); err != nil {
		return err
	}
	commons := relay.New(a.DB, a.secret, a.limiter, settings)
	// Retention is a promise to past writers, so it is kept with the relay off too.
	a.sweeps = append(a.sweeps, commons.Sweep)
	if !a.Settings.Relay.On() {
		return nil
	}
	a.Commons = commons
	a.Router.Add(relayweb.Routes(commons)...)
	return nil
}
