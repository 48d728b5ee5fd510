-- The search index: see internal/relay/index.go. The server fills it from the messages.
DROP TABLE relay_search;
CREATE TABLE relay_search (
    shard          BIGINT NOT NULL,
    first_position BIGINT NOT NULL,
    last_position  BIGINT NOT NULL,
    earliest       BIGINT NOT NULL, -- no posting that is left is older
    postings       {{.Bytes}} NOT NULL,
    PRIMARY KEY (shard, first_position)
);
CREATE INDEX relay_search_by_age ON relay_search (earliest);
