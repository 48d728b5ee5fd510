CREATE TABLE compose_runs (
    id         {{.Key}} PRIMARY KEY, -- a hash of the run's bearer value
    composer   TEXT NOT NULL,
    task       TEXT NOT NULL,
    reply_to   TEXT NOT NULL,
    network    TEXT NOT NULL,
    cohort     TEXT NOT NULL,
    stage      TEXT NOT NULL,
    message_id TEXT NOT NULL,
    states     BIGINT NOT NULL,
    events     BIGINT NOT NULL,
    requests   BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    delete_at  BIGINT NOT NULL
);
CREATE INDEX compose_runs_by_expiry ON compose_runs (expires_at);
CREATE INDEX compose_runs_by_deletion ON compose_runs (delete_at);
CREATE INDEX compose_runs_unpublished ON compose_runs (cohort) WHERE stage <> 'published';

CREATE TABLE compose_states (
    run_id      {{.Key}} NOT NULL REFERENCES compose_runs ON DELETE CASCADE,
    number      BIGINT NOT NULL,
    parent      BIGINT NOT NULL,
    edit        {{.Key}} NOT NULL,
    content     {{.Bytes}} NOT NULL,
    reviewed    BIGINT NOT NULL,
    PRIMARY KEY (run_id, number),
    UNIQUE (run_id, parent, edit)
);

-- One row a page shown, however many links it has.
CREATE TABLE compose_events (
    run_id {{.Key}} NOT NULL REFERENCES compose_runs ON DELETE CASCADE,
    number BIGINT NOT NULL,
    detail {{.Bytes}} NOT NULL,
    PRIMARY KEY (run_id, number)
);

CREATE TABLE compose_arms (
    id         {{.Key}} PRIMARY KEY, -- a hash of the publish capability
    run_id     {{.Key}} NOT NULL REFERENCES compose_runs ON DELETE CASCADE,
    state      BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    counted    BIGINT NOT NULL
);
CREATE INDEX compose_arms_by_run ON compose_arms (run_id, state);

-- Monthly counts that outlive their runs. A cell is a stage reached, or "expired-link".
CREATE TABLE compose_tallies (
    cohort   {{.Key}} NOT NULL,
    composer {{.Key}} NOT NULL,
    task     {{.Key}} NOT NULL,
    cell     {{.Key}} NOT NULL,
    total    BIGINT NOT NULL,
    PRIMARY KEY (cohort, composer, task, cell)
);
