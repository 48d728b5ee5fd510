package relay

import "time"

// Settings are the relay's switches, lifetimes and limits.
type Settings struct {
	ReadsOpen   bool `default:"true" negatable:"" help:"Serve the feed, threads and messages."`
	WritesOpen  bool `default:"true" negatable:"" help:"Accept messages. While this is off, no moderator can turn writing on."`
	ReportsOpen bool `default:"true" negatable:"" help:"Accept reports."`

	SessionLifetime time.Duration `default:"15m" help:"Life of a session."`
	StageLifetime   time.Duration `default:"5m" help:"Life of a stage capability."`
	DraftLifetime   time.Duration `default:"10m" help:"Life of a private draft."`
	TicketLifetime  time.Duration `default:"5m" help:"Life of a Quick GET ticket."`
	Retention       time.Duration `default:"90d" help:"How long a message is kept."`
	ReportRetention time.Duration `default:"90d" help:"How long a report is kept."`
	AuditRetention  time.Duration `default:"365d" help:"How long the audit trail is kept."`

	MessagesPerSession      int `default:"3" help:"Messages that one session may publish."`
	ConversationsPerSession int `default:"1" help:"How many of those may start a conversation."`
	StartsPerMinute         int `default:"30" help:"Sessions and single-shots that one address may start in a minute."`
	MaxSessions             int `default:"256" help:"Live sessions in all."`
	SessionsPerAddress      int `default:"64" help:"Live sessions of one address."`
	DailyPerAddress         int `default:"200" help:"Messages from one address in 24 hours."`
	DailyTotal              int `default:"20000" help:"Messages from everyone in 24 hours."`
	ReportsPerMinute        int `default:"5" help:"Reports from one address in a minute."`
}
