package app

// ComposeSettings are the flags of the link composers.
type ComposeSettings struct{}

func (a *App) addCompose() error { return nil }
