-- Times are Unix milliseconds throughout.

-- A value derived from the deployment secret, so that a node with another secret can refuse to start.
CREATE TABLE deployment (
    id           BIGINT PRIMARY KEY CHECK (id = 1),
    secret_check {{.Bytes}} NOT NULL
);

CREATE TABLE accounts (
    id         {{.Key}} PRIMARY KEY,
    name       {{.Key}} NOT NULL UNIQUE,
    role       TEXT NOT NULL CHECK (role IN ('admin', 'moderator', 'owner')),
    key_hash   {{.Bytes}} NOT NULL UNIQUE,
    created_at BIGINT NOT NULL
);

-- The numbered recent uses of each rate-limited bucket.
CREATE TABLE rate_uses (
    bucket     {{.Key}} NOT NULL,
    number     BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (bucket, number)
) {{.Clustered}};
CREATE INDEX rate_uses_by_expiry ON rate_uses (expires_at);
