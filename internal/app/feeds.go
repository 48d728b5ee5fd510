package app

// FeedSettings are the flags of live reads and search.
type FeedSettings struct{}

func (a *App) addFeeds() error { return nil }
