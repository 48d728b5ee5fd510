-- Counts every change to what the public sees, other than a new message.
ALTER TABLE relay_state ADD COLUMN revision BIGINT NOT NULL DEFAULT 0;
