-- Browser cookies and one-time links. Each names the key that it stands for, so it ends when that key does.
CREATE TABLE sign_ins (
    token_hash {{.Bytes}} PRIMARY KEY,
    kind       TEXT NOT NULL CHECK (kind IN ('cookie', 'link')),
    key_hash   {{.Bytes}} NOT NULL,
    expires_at BIGINT NOT NULL
) {{.Clustered}};
CREATE INDEX sign_ins_by_expiry ON sign_ins (expires_at);
