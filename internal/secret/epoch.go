package secret

import (
	"crypto/hmac"
	"crypto/sha256"
)

// Record is what a database keeps in place of the secret: 32 bytes derived from
// it, then the epoch, which is empty until the first restore or reset.
func (s Secret) Record() []byte {
	return append(s.Lasting().Derive("deployment check"), s.epoch...)
}

// Resume returns the secret in a record's epoch, and whether the record is this secret's.
func (s Secret) Resume(record []byte) (Secret, bool) {
	s.epoch = string(record[min(sha256.Size, len(record)):])
	return s, hmac.Equal(s.Record(), record)
}

// InNewEpoch returns the same secret, deriving other values.
func (s Secret) InNewEpoch() Secret {
	s.epoch = Random(12)
	return s
}

// Lasting derives the same values in every epoch, for names that grant nothing.
func (s Secret) Lasting() Secret { return Secret{key: s.key} }
