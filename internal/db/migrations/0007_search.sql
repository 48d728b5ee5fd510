-- The search index. Its terms are made in Go, and are hashes, so no word of a
-- message is in it. The newest messages are not in it yet: see internal/relay/search.go.
{{if .Postgres}}
CREATE TABLE relay_search (
    rowid BIGINT PRIMARY KEY, -- the message's position, under the name that FTS5 gives it
    terms TSVECTOR NOT NULL
);
CREATE INDEX relay_search_by_term ON relay_search USING GIN (terms);
{{else}}
CREATE VIRTUAL TABLE relay_search USING fts5(terms, tokenize = 'ascii', detail = none, columnsize = 0);
-- Without this, a deleted row's terms stay in the file until their segment is merged.
INSERT INTO relay_search (relay_search, rank) VALUES ('secure-delete', 1);
{{end}}
