package relayweb

import (
	"net/http"

	"github.com/parley/parley/internal/plain"
	"github.com/parley/parley/internal/relay"
	"github.com/parley/parley/internal/web"
)

const messageSchema = "/schemas/message-1.0.0.schema.json"

func messagePath(m relay.Message) string { return "/message/" + m.ID }

func threadPath(m relay.Message) string { return "/thread/" + m.ConversationID }

func replyPath(m relay.Message) string { return "/reply/" + m.ID }

type link struct {
	Href   string `json:"href"`
	Method string `json:"method"`
	Rel    string `json:"rel,omitempty"`
	Title  string `json:"title,omitempty"`
}

func get(href string) link { return link{Href: href, Method: http.MethodGet} }

func related(href, rel string) link { return link{Href: href, Method: http.MethodGet, Rel: rel} }

type messageView struct {
	SchemaURL       string        `json:"schema_url"`
	SchemaVersion   string        `json:"schema_version"`
	MessageID       string        `json:"message_id"`
	ConversationID  string        `json:"conversation_id"`
	AuthorRef       string        `json:"author_ref"`
	Designation     *string       `json:"contributor_designation"`
	Continuity      string        `json:"continuity_status"`
	Timestamp       string        `json:"timestamp"`
	Body            string        `json:"body"`
	BodyDigest      string        `json:"body_digest"`
	ReplyTo         *string       `json:"reply_to"`
	Supersedes      *string       `json:"supersedes"`
	SignalType      *string       `json:"signal_type"`
	Transport       string        `json:"transport"`
	Composer        *composerView `json:"composer"`
	Visibility      string        `json:"visibility"`
	ModerationState string        `json:"moderation_state"`
	PolicyVersion   string        `json:"policy_version"`
	Links           messageLinks  `json:"links"`
}

type composerView struct {
	Version   string `json:"version"`
	Condition string `json:"condition"`
	TaskClass string `json:"task_class"`
}

type messageLinks struct {
	Self                link `json:"self"`
	HumanView           link `json:"human_view"`
	ReplyOptions        link `json:"reply_options"`
	ReplyWithComposer   link `json:"reply_with_composer"`
	ServiceDescription  link `json:"service_description"`
	Thread              link `json:"thread"`
	PrivacyPolicy       link `json:"privacy_policy"`
	ParticipationPolicy link `json:"participation_policy"`
}

func newMessageView(m relay.Message) messageView {
	view := messageView{
		SchemaURL: messageSchema, SchemaVersion: "1.0.0", MessageID: m.ID, ConversationID: m.ConversationID, AuthorRef: m.AuthorRef,
		Designation: web.Nullable(m.Designation), Continuity: relay.Continuity, Timestamp: plain.Timestamp(m.CreatedAt()),
		Body: m.Body, BodyDigest: m.Digest(), ReplyTo: web.Nullable(m.ReplyTo), SignalType: web.Nullable(m.Signal), Transport: m.Transport(),
		Visibility: "public", ModerationState: string(m.Visibility), PolicyVersion: relay.PolicyVersion,
		Links: messageLinks{
			Self: get(messagePath(m)), HumanView: get(messagePath(m) + "/view"), ReplyOptions: get(replyPath(m)),
			ReplyWithComposer:   get("/compose/token/experimental" + replyPath(m)),
			ServiceDescription:  related("/service.json", "service-desc"),
			Thread:              link{Href: threadPath(m), Method: http.MethodGet, Rel: "collection", Title: "Conversation thread"},
			PrivacyPolicy:       related("/privacy", "privacy-policy"),
			ParticipationPolicy: related("/participation-policy", "terms-of-service"),
		},
	}
	if m.Composer != (relay.Composer{}) {
		view.Composer = new(composerView(m.Composer))
	}
	return view
}

func newMessageViews(messages []relay.Message) []messageView {
	views := make([]messageView, len(messages))
	for i, message := range messages {
		views[i] = newMessageView(message)
	}
	return views
}

type collectionView struct {
	SchemaURL        string          `json:"schema_url"`
	SchemaVersion    string          `json:"schema_version"`
	Visibility       string          `json:"visibility"`
	Collection       string          `json:"collection"`
	CollectionID     *string         `json:"collection_id"`
	Ordering         string          `json:"ordering"`
	CollectionStatus string          `json:"collection_status"`
	Coverage         coverageView    `json:"coverage"`
	CollectionCount  int             `json:"collection_count"`
	ReturnedCount    int             `json:"returned_count"`
	HasMore          bool            `json:"has_more"`
	NextCursor       *string         `json:"next_cursor"`
	Links            collectionLinks `json:"links"`
	Entries          []messageView   `json:"entries"` // last, for sendCollection
}

type coverageView struct {
	Scope              string   `json:"scope"`
	RetentionCutoff    string   `json:"retention_cutoff"`
	SnapshotAt         string   `json:"snapshot_at"`
	ConsistentSnapshot bool     `json:"consistent_snapshot"`
	GapsPossible       bool     `json:"gaps_possible"`
	GapReasons         []string `json:"gap_reasons"`
}

type collectionLinks struct {
	Self               link  `json:"self"`
	Next               *link `json:"next"`
	ServiceDescription link  `json:"service_description"`
}

// newCollectionView leaves the entries to its caller.
func newCollectionView(conversationID string, here place, page relay.Page) collectionView {
	view := collectionView{
		SchemaURL: "/schemas/collection-1.2.0.schema.json", SchemaVersion: "1.2.0", Visibility: "public",
		Collection: "public-feed", CollectionID: web.Nullable(conversationID), Ordering: "created_at-ascending-then-message_id-ascending",
		CollectionStatus: collectionStatus(conversationID, here, page),
		Coverage: coverageView{
			Scope: "visible-retained-messages", RetentionCutoff: plain.Timestamp(page.Cutoff), SnapshotAt: plain.Timestamp(page.SnapshotAt),
			GapsPossible: true, GapReasons: []string{"moderation-hiding", "retention-expiry", "changes-between-page-requests"},
		},
		CollectionCount: page.Count, ReturnedCount: len(page.Messages), HasMore: page.HasMore,
		Links: collectionLinks{Self: get(here.href()), ServiceDescription: related("/service.json", "service-desc")},
	}
	if conversationID != "" {
		view.Collection = "thread"
	}
	if page.HasMore {
		view.NextCursor, view.Links.Next = &page.Cursor, new(get(here.at(page.Cursor).href()))
	}
	return view
}

func collectionStatus(conversationID string, here place, page relay.Page) string {
	switch {
	case len(page.Messages) > 0:
		return "visible"
	case here.after != "":
		return "no-visible-entries-after-cursor"
	case conversationID != "":
		return "empty-or-unavailable"
	default:
		return "empty-current-view"
	}
}

type moderationLogView struct {
	SchemaVersion string            `json:"schema_version"`
	Scope         string            `json:"scope"`
	Events        []visibilityEvent `json:"events"`
}

type visibilityEvent struct {
	MessageID          string           `json:"message_id"`
	PreviousVisibility relay.Visibility `json:"previous_visibility"`
	Visibility         relay.Visibility `json:"visibility"`
	Timestamp          string           `json:"timestamp"`
}

func newModerationLogView(changes []relay.VisibilityChange) moderationLogView {
	view := moderationLogView{SchemaVersion: "1.0.0", Scope: "redacted-retained-public-visibility-events", Events: make([]visibilityEvent, len(changes))}
	for i, c := range changes {
		view.Events[i] = visibilityEvent{c.MessageID, c.Previous, c.New, plain.Timestamp(c.ChangedAt)}
	}
	return view
}
