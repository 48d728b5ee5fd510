-- One row: the admin's write switch, the end of the feed and its count.
CREATE TABLE relay_state (
    id            BIGINT PRIMARY KEY CHECK (id = 1),
    writes_open   BOOLEAN NOT NULL,
    last_position BIGINT NOT NULL,
    visible_count BIGINT NOT NULL
);
INSERT INTO relay_state VALUES (1, TRUE, 0, 0);

-- position is the millisecond, shifted left by 12, plus a counter. The id spells
-- the same number, so ids need no index. A purged row stays, without its text, so
-- that a repeat of its publication cannot bring the text back.
CREATE TABLE relay_messages (
    position           {{if .Postgres}}BIGINT{{else}}INTEGER{{end}} PRIMARY KEY,
    id                 {{.Key}} NOT NULL,
    conversation_id    {{.Key}} NOT NULL,
    state              TEXT NOT NULL CHECK (state = 'visible' OR state = 'hidden' OR state = 'purged'), -- for IN, SQLite builds a table on each insert
    author_ref         {{.Key}} NOT NULL,
    designation        TEXT NOT NULL,
    reply_to           TEXT NOT NULL,
    signal_type        TEXT NOT NULL,
    composer_version   TEXT NOT NULL,
    composer_condition TEXT NOT NULL,
    task_class         TEXT NOT NULL,
    moderation_reason  TEXT NOT NULL DEFAULT '',
    origin             {{.Key}},
    publish_hash       {{.Bytes}},
    messages_remaining BIGINT NOT NULL,
    body               TEXT NOT NULL
);
CREATE INDEX relay_messages_visible ON relay_messages (position) WHERE state = 'visible';
CREATE INDEX relay_messages_by_thread ON relay_messages (conversation_id, position);
CREATE UNIQUE INDEX relay_messages_by_origin ON relay_messages (origin) WHERE origin IS NOT NULL;
CREATE UNIQUE INDEX relay_messages_by_capability ON relay_messages (publish_hash) WHERE publish_hash IS NOT NULL;

CREATE TABLE relay_threads (
    conversation_id {{.Key}} PRIMARY KEY,
    visible_count   BIGINT NOT NULL
) {{.Clustered}};

-- A session holds a slot while it has a capability.
CREATE TABLE relay_sessions (
    id               {{.Key}} PRIMARY KEY,
    participant_ref  TEXT NOT NULL,
    network          TEXT NOT NULL,
    incidental       BOOLEAN NOT NULL,
    expires_at       BIGINT NOT NULL,
    cap_hash         {{.Bytes}} UNIQUE,
    published        BIGINT NOT NULL DEFAULT 0,
    conversations    BIGINT NOT NULL DEFAULT 0,
    stage_number     BIGINT NOT NULL DEFAULT 0,
    stage_hash       {{.Bytes}} UNIQUE,
    stage_expires_at BIGINT
);
CREATE INDEX relay_sessions_by_expiry ON relay_sessions (expires_at);

-- Publishing empties a draft and sets message_id; the row then answers repeats of its /stage.
CREATE TABLE relay_drafts (
    id              {{.Key}} PRIMARY KEY,
    session_id      {{.Key}} NOT NULL REFERENCES relay_sessions ON DELETE CASCADE,
    stage_hash      {{.Bytes}} UNIQUE,
    publish_hash    {{.Bytes}} NOT NULL UNIQUE,
    origin          {{.Key}},
    conversation_id TEXT NOT NULL,
    expires_at      BIGINT NOT NULL,
    message_id      TEXT NOT NULL DEFAULT '',
    designation     TEXT NOT NULL,
    reply_to        TEXT NOT NULL,
    signal_type     TEXT NOT NULL,
    body            TEXT NOT NULL
);
CREATE INDEX relay_drafts_by_session ON relay_drafts (session_id);
CREATE INDEX relay_drafts_by_origin ON relay_drafts (origin) WHERE origin IS NOT NULL;
CREATE INDEX relay_drafts_by_expiry ON relay_drafts (expires_at) WHERE message_id = '';

CREATE TABLE relay_spent_tickets (
    nonce      {{.Key}} PRIMARY KEY,
    expires_at BIGINT NOT NULL
) {{.Clustered}};
CREATE INDEX relay_spent_tickets_by_expiry ON relay_spent_tickets (expires_at);

CREATE TABLE relay_reports (
    number     {{.Serial}},
    id         {{.Key}} NOT NULL UNIQUE,
    position   BIGINT NOT NULL,
    message_id TEXT NOT NULL,
    category   TEXT NOT NULL,
    details    TEXT NOT NULL,
    status     TEXT NOT NULL CHECK (status IN ('open', 'reviewing', 'dismissed', 'action-taken')),
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    updated_by TEXT NOT NULL DEFAULT '',
    resolution TEXT NOT NULL DEFAULT ''
);
CREATE INDEX relay_reports_queue ON relay_reports (number) WHERE status IN ('open', 'reviewing');
CREATE INDEX relay_reports_by_age ON relay_reports (created_at);
CREATE INDEX relay_reports_by_message ON relay_reports (position);

-- The public moderation log: no reason and no moderator.
CREATE TABLE relay_visibility_changes (
    number     {{.Serial}},
    position   BIGINT NOT NULL,
    message_id TEXT NOT NULL,
    visible    BOOLEAN NOT NULL,
    changed_at BIGINT NOT NULL
);
CREATE INDEX relay_visibility_changes_by_message ON relay_visibility_changes (position);

CREATE TABLE relay_audit (
    number         {{.Serial}},
    actor          TEXT NOT NULL,
    action         TEXT NOT NULL,
    target_id      TEXT NOT NULL,
    previous_value TEXT NOT NULL,
    new_value      TEXT NOT NULL,
    reason         TEXT NOT NULL,
    created_at     BIGINT NOT NULL
);
CREATE INDEX relay_audit_by_age ON relay_audit (created_at);
