package app

// RelaySettings are the flags of the relay.
type RelaySettings struct{}

// RelayParts is what other features use of the relay.
type RelayParts struct{}

func (a *App) addRelay() error { return nil }
