package app

// ConsoleSettings are the flags of the pages for people.
type ConsoleSettings struct{}

func (a *App) addConsole() error { return nil }
