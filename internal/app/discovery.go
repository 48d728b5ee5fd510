package app

// DiscoverySettings are the flags of the public documents.
type DiscoverySettings struct{}

func (a *App) addDiscovery() error { return nil }
