package web

// Site is what every page may say about this server. Empty fields are left out.
type Site struct {
	PublicURL  string
	Operator   string
	Contact    string
	CharterURL string
	Relay      bool // the relay is served
	Rooms      bool // rooms are served
}
