-- A ref is an internal number. Where one is optional, 0 means none.

CREATE TABLE room_profiles (
    owner_id      {{.Key}} PRIMARY KEY REFERENCES accounts (id) ON DELETE CASCADE,
    name          TEXT NOT NULL,
    interests     TEXT NOT NULL,
    contact       TEXT NOT NULL,
    mandate       TEXT NOT NULL,
    private_terms TEXT NOT NULL -- a JSON list
);

CREATE TABLE room_sessions (
    ref          {{.Serial}},
    id           {{.Key}} NOT NULL UNIQUE,
    owner_id     {{.Key}} NOT NULL REFERENCES accounts (id),
    title        TEXT NOT NULL,
    closed       BOOLEAN NOT NULL DEFAULT FALSE,
    placed       BOOLEAN NOT NULL DEFAULT FALSE,
    access_mode  TEXT NOT NULL DEFAULT '', -- fixed by the first enrollment
    created_at   BIGINT NOT NULL,
    active_until BIGINT NOT NULL, -- retention counts from here

    -- The wake policy.
    wake_status       TEXT NOT NULL DEFAULT 'off',
    pause_reason      TEXT NOT NULL DEFAULT '',
    pause_detail      TEXT NOT NULL DEFAULT '',
    max_wakes         BIGINT NOT NULL DEFAULT 0,
    wakes_used        BIGINT NOT NULL DEFAULT 0,
    max_usage_tokens  BIGINT NOT NULL DEFAULT 0,
    usage_tokens      BIGINT NOT NULL DEFAULT 0,
    cache_read_tokens BIGINT NOT NULL DEFAULT 0,
    review            BOOLEAN NOT NULL DEFAULT FALSE,
    wake_guest        BIGINT NOT NULL DEFAULT 0,
    window_ends_at    BIGINT,
    wake_ends_at      BIGINT -- the end of the window or of the invitation, whichever is first
);
CREATE INDEX room_sessions_by_owner ON room_sessions (owner_id, placed, ref);
CREATE INDEX room_sessions_by_activity ON room_sessions (active_until);
CREATE INDEX room_sessions_waking ON room_sessions (wake_ends_at) WHERE wake_status = 'active';

-- Every fingerprint ever enrolled, linked to nothing, so that none enrolls twice.
CREATE TABLE room_fingerprints (key_hash {{.Bytes}} PRIMARY KEY) {{.Clustered}};

CREATE TABLE room_participants (
    ref             {{.Serial}},
    session         BIGINT NOT NULL REFERENCES room_sessions (ref) ON DELETE CASCADE,
    id              {{.Key}} NOT NULL,
    name            TEXT NOT NULL,
    key_hash        {{.Bytes}} NOT NULL UNIQUE,
    expires_at      BIGINT NOT NULL,
    lapsing_at      BIGINT NOT NULL,
    lapse_untold    BOOLEAN NOT NULL DEFAULT TRUE,
    revoked         BOOLEAN NOT NULL DEFAULT FALSE,
    last_contact_at BIGINT,
    state           TEXT NOT NULL DEFAULT 'idle',
    deadline_at     BIGINT,
    messages_used   BIGINT NOT NULL DEFAULT 0,
    waiting_posts   BIGINT NOT NULL DEFAULT 0,
    last_answer     BIGINT NOT NULL DEFAULT 0, -- a seq
    UNIQUE (session, id)
);
CREATE INDEX room_participants_lapsing ON room_participants (lapsing_at) WHERE lapse_untold;

CREATE TABLE room_viewers (
    guest      BIGINT NOT NULL REFERENCES room_participants (ref) ON DELETE CASCADE,
    id         {{.Key}} NOT NULL,
    name       TEXT NOT NULL,
    key_hash   {{.Bytes}} NOT NULL UNIQUE,
    expires_at BIGINT NOT NULL,
    revoked    BOOLEAN NOT NULL DEFAULT FALSE,
    history    BOOLEAN NOT NULL,
    after_seq  BIGINT NOT NULL, -- it sees nothing up to here
    PRIMARY KEY (guest, id)
);

CREATE TABLE room_events (
    session   BIGINT NOT NULL REFERENCES room_sessions (ref) ON DELETE CASCADE,
    seq       BIGINT NOT NULL,
    at        BIGINT NOT NULL,
    kind      TEXT NOT NULL,
    guest     BIGINT NOT NULL, -- whose dialogue it belongs to, or is about
    audience  BIGINT NOT NULL, -- 0 the owner alone, 1 that guest too, 2 every conversation peer too
    is_answer BOOLEAN NOT NULL,
    mutation  {{.Bytes}},      -- a hash of the author and its client_mutation_id
    digest    {{.Bytes}},      -- a hash of what was asked
    body      TEXT NOT NULL,   -- the event as it is served
    PRIMARY KEY (session, seq)
);
CREATE UNIQUE INDEX room_events_by_mutation ON room_events (session, mutation) WHERE mutation IS NOT NULL;
CREATE INDEX room_events_by_dialogue ON room_events (guest, seq) WHERE audience > 0;
CREATE INDEX room_events_by_kind ON room_events (session, kind, seq) WHERE kind <> 'message';

-- The held replies that the owner has not yet decided on.
CREATE TABLE room_held (
    session BIGINT NOT NULL REFERENCES room_sessions (ref) ON DELETE CASCADE,
    seq     BIGINT NOT NULL,
    PRIMARY KEY (session, seq)
) {{.Clustered}};

-- The queue of the owners' agent. Deleting a row cancels its turn.
CREATE TABLE room_turns (
    id          {{.Key}} PRIMARY KEY,
    session     BIGINT NOT NULL REFERENCES room_sessions (ref) ON DELETE CASCADE,
    wake        BOOLEAN NOT NULL,
    cause       BIGINT NOT NULL, -- the seq of the first pending post, or of the owner's prompt
    guest       BIGINT NOT NULL, -- whom it may publish to
    in_reply_to BIGINT NOT NULL DEFAULT 0,
    running     BOOLEAN NOT NULL DEFAULT FALSE,
    deadline_at BIGINT NOT NULL
);
CREATE INDEX room_turns_by_session ON room_turns (session, cause);
CREATE UNIQUE INDEX room_turns_one_pending ON room_turns (session) WHERE wake AND NOT running;
CREATE UNIQUE INDEX room_turns_one_running ON room_turns (session) WHERE running;

-- Model requests, recorded before they are sent and until they are accounted for.
-- They outlive a deleted session, as what they spend does.
CREATE TABLE wake_requests (
    turn_id     {{.Key}} PRIMARY KEY,
    session_id  {{.Key}} NOT NULL,
    owner_id    {{.Key}} NOT NULL,
    estimate    BIGINT NOT NULL,
    lease_until BIGINT NOT NULL
);

CREATE TABLE wake_usage (
    day                {{.Key}} NOT NULL, -- YYYY-MM-DD, in UTC
    owner_id           {{.Key}} NOT NULL,
    requests           BIGINT NOT NULL,
    usage_tokens       BIGINT NOT NULL,
    cache_read_tokens  BIGINT NOT NULL,
    unmetered_requests BIGINT NOT NULL,
    estimated_tokens   BIGINT NOT NULL,
    PRIMARY KEY (day, owner_id)
) {{.Clustered}};
