package relayweb_test

import (
	"encoding/base64"
	"net/url"
	"strings"
	"testing"
	"time"

	. "github.com/parley/parley/internal/apptest"
	"github.com/parley/parley/internal/compose/linkwords"
)

func TestAdvancedFlowRotatesAndDisclosesOnce(t *testing.T) {
	s := Start(t)
	started := s.Get("/start").Want(201).Is("messages_remaining", 3).Is("expires_in_seconds", 900).Is("expires_in", "15 minutes")
	session := started.String("session_cap")
	stage := stageURL(s, session)
	if again := stageURL(s, session); again != stage {
		t.Fatal("a repeated prepare gave another capability")
	}
	first := stage + "&message=+hello+&contributor_designation=+Cafe%CC%81+"
	draft := s.Get(first).Want(201).Is("preview", " hello ").Is("contributor_designation", "Café").Is("published", false).Is("expires_in_seconds", 600)
	publishCap := draft.String("publish_cap")
	s.Get(first).Refused(409, "CAPABILITY_USED").Lacks(publishCap)
	s.Get("/poll").Is("collection_count", 0).Lacks("hello")

	receipt := s.Get(draft.String("next_url")).Want(201).Is("messages_remaining", 2).Is("retry_requires_new_session", false).
		Is("participant_ref", started.String("participant_ref")).Is("conversation_id", draft.String("destination_conversation_id"))
	id, next := receipt.String("message_id"), receipt.String("session_cap")
	s.Get("/publish?cap="+publishCap).Want(201).Is("message_id", id).Is("session_cap", nil).Is("retry_requires_new_session", true).Lacks(next)
	s.Get(first).Want(200).Is("message_id", id).Is("publish_cap", nil).Lacks(publishCap)
	s.Get(stage + "&message=other").Want(409)
	s.Get("/prepare?session_cap=" + session).Want(410)
	for _, capability := range []string{session, publishCap, next} {
		if strings.Contains(s.Dump(), capability) {
			t.Error("a capability is stored as it stands")
		}
	}

	stage = stageURL(s, next)
	s.Get(stage+"&message=new").Refused(429, "CONVERSATION_LIMIT_REACHED").HeaderIs("Retry-After", "")
	second := s.Get(s.Get(stage+"&signal=help-requested&reply_to="+id).Want(201).String("next_url")).Is("signal_type", "help-requested")
	s.Get(second.String("message_url")).Is("body", "[signal:help-requested]").Is("conversation_id", receipt.String("conversation_id"))
	last := s.Get(stageURL(s, second.String("session_cap")) + "&message=3&reply_to=" + id).String("next_url")
	s.Get(last).Want(201).Is("session_cap", nil).Is("messages_remaining", 0)
	s.Get(last).Want(201).Is("retry_requires_new_session", false)
	s.Get(receipt.String("check_replies_url")).Is("returned_count", 2).Is("collection_count", 3)
}

func TestRefusedStageLeavesTheCapabilityUsable(t *testing.T) {
	s := Start(t)
	session := newSession(s)
	stage := stageURL(s, session)
	for query, status := range map[string]int{
		"": 400, "&message=": 400, "&message=a&signal=help-requested": 400, "&signal=panic": 400, "&message=a&reply_to=": 400,
		"&message=a%00": 400, "&message=a%7F": 400, "&message=a&message=b": 400, "&message=" + strings.Repeat("é", 601): 413,
		"&message=a&contributor_designation=x%E2%80%AEy": 400, "&message=a&contributor_designation=" + strings.Repeat("x", 121): 413,
		"&message=a&reply_to=nonsense%00": 404, "&message=a&reply_to=" + unknownMessage: 404,
	} {
		s.Get(stage + query).Want(status)
	}
	s.Get("/stage?message=a&cap=short").Refused(400, "MALFORMED_CAPABILITY")
	s.Get("/stage?message=a&cap=" + session).Want(410)
	s.Get("/publish?cap=" + session).Want(410)
	s.Get(stage+"&contributor_designation=+&message="+strings.Repeat("é", 600)).Want(201).Is("contributor_designation", nil)
}

func TestExpiryIsAnnouncedBeforehandAndEnforced(t *testing.T) {
	s := Start(t)
	session := s.Get("/start").Has("expires_at", "expired, open another").String("session_cap")
	s.Get("/prepare?session_cap="+session).Is("expires_in", "5 minutes").Has("If stage_cap expires")
	stale := stageURL(s, session)
	s.Clock.Advance(5 * time.Minute)
	s.Get(stale + "&message=late").Want(410).Has("next_step")

	s.Clock.Advance(time.Minute)
	draft := s.Get(stageURL(s, session)+"&message=unsent-draft").Want(201).Is("expires_in_seconds", 540).Has("If it expires")
	s.Clock.Advance(5 * time.Minute)
	s.Get("/prepare?session_cap="+session).Refused(410, "DRAFT_PENDING")
	s.Clock.Advance(4 * time.Minute)
	s.Get(draft.String("next_url")).Want(410)
	s.Get("/prepare?session_cap=" + session).Want(410)
	s.Sweep()
	if s.Count("relay_sessions")+s.Count("relay_drafts")+s.Count("rate_uses") != 0 {
		t.Errorf("expired rows remain:\n%s", s.Dump())
	}
}

func TestQuickFlow(t *testing.T) {
	s := Start(t)
	before := s.Dump()
	text := strings.Repeat("\"\n", 600)
	preview := s.Get("/quick/preview?contributor_designation=Ada&message="+url.QueryEscape(text)).Want(200).Is("preview", text).Is("expires_in_seconds", 300)
	if s.Dump() != before {
		t.Fatal("a preview wrote to the database")
	}
	stage := preview.String("stage_template")
	s.Get(strings.Replace(stage, "=A", "=B", 1)).Refused(400, "INVALID_TICKET")
	draft := s.Get(stage).Want(201).Is("flow", "quick-get-three-step")
	s.Get(stage).Refused(409, "TICKET_USED").Lacks(draft.String("publish_cap"))

	raw, _ := base64.RawURLEncoding.DecodeString(draft.String("publish_cap"))
	receipt := s.Get("/publish?cap=" + linkwords.Encode(raw)).Want(201)
	s.Get(receipt.String("message_url")).Is("body", text).Is("contributor_designation", "Ada")
	s.Get(receipt.String("next_url")).Want(200)

	stale := quickStageURL(s, "late")
	s.Clock.Advance(89 * 24 * time.Hour)
	s.Sweep()
	s.Restart()
	s.Get(stale).Refused(400, "TICKET_EXPIRED")
	s.Get(draft.String("publish_request")).Want(201).Is("message_id", receipt.String("message_id"))
	s.Get("/quick/preview?message=a&reply_to=nonsense").Want(400)
	s.Get("/quick/preview?signal=help-requested").Want(400)
}

func TestQuickPagesLabelTheirWritesAndEscapeText(t *testing.T) {
	s := Start(t)
	html, markup := Accept("text/html"), "<script>x</script>"
	s.Get("/quick/preview?message="+url.QueryEscape(markup), html).Has(">Create private draft</a>", "changes state", "&lt;script&gt;").Lacks(markup)
	s.Get(quickStageURL(s, markup), html).Want(201).Has(">Publish this message publicly</a>").Lacks(markup)
	s.Get(publishURL(s, markup), html).Want(201).Has("View public message", "&amp;fresh=")
}

func TestNextStepComesWithinTheFirst5000Characters(t *testing.T) {
	s := Start(t)
	long := strings.Repeat(`"`, 1200)
	for _, accept := range []string{"application/json", "text/html", "text/plain"} {
		preview := s.Get("/quick/preview?message="+url.QueryEscape(long), Accept(accept)).Body
		if at := strings.Index(preview, "/quick/stage?ticket="); at < 0 || at > 5000-2000 {
			t.Errorf("%s: the ticket starts at %d", accept, at)
		}
	}
	if body := s.Get(quickStageURL(s, long)).Body; !strings.HasPrefix(body, `{"publish_cap":`) {
		t.Errorf("the capability does not come first: %.80s", body)
	}
}

func TestSingleShot(t *testing.T) {
	s := Start(t)
	const id = "6f1c2a9e-3b7d-4c55-9a10-0e8f7d6c5b4a"
	shot := "/quick/one-shot?confirm=publish-public-message&request_id="
	s.Get(shot + id + "&message=hi&reply_to=" + unknownMessage).Want(404)
	first := s.Get(shot+id+"&message=hi").Want(201).Is("retry", false).Lacks("session_cap")
	s.Get(shot+strings.ToUpper(id)+"&message=hi").Want(200).Is("retry", true).Is("message_id", first.String("message_id"))
	s.Get(shot + id + "&message=other").Want(409)
	s.Get(shot + id + "&message=hi&contributor_designation=x").Want(409)
	s.Get(shot+"6f1c2a9e-3b7d-0c55-9a10-0e8f7d6c5b4a&message=hi").Refused(400, "MALFORMED_REQUEST_ID")
	s.Get("/quick/one-shot?confirm=yes&message=hi&request_id="+id).Refused(400, "NOT_CONFIRMED")
	s.Clock.Advance(90 * 24 * time.Hour)
	s.Get(shot+id+"&message=hi").Refused(410, "MESSAGE_GONE")
}

func TestScannersAndPrefetchersCannotPublish(t *testing.T) {
	s := Start(t)
	link := publishURL(s, "once")
	before := s.Dump()
	s.Do("HEAD", link, nil).Want(405).HeaderIs("Allow", "GET, OPTIONS")
	s.Get(link, Header{"Sec-Purpose", "prefetch;prerender"}).Refused(403, "PREFETCH_REFUSED")
	s.Get(link, Header{"Purpose", "prefetch"}).Want(403)
	if s.Dump() != before {
		t.Fatal("the database changed")
	}
	s.Get(link).Want(201).Is("message_id", s.Get(link).Want(201).String("message_id"))
	s.Get("/poll").Is("collection_count", 1)
}
