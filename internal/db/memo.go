package db

// Memo is a value that a transaction reads once, however many operations of a
// group ask for it. The transaction's lock or snapshot must cover its rows, and
// whatever changes them must Set or Forget it. Undoing an operation forgets it too.
type Memo[T any] struct {
	Read func(*Tx) (T, error)
}

// Get returns the value, and reads it if need be.
func (m *Memo[T]) Get(tx *Tx) (T, error) {
	if value, known := tx.memos[m]; known {
		return value.(T), nil
	}
	value, err := m.Read(tx)
	if err == nil {
		m.Set(tx, value)
	}
	return value, err
}

// Set records what the transaction has stored.
func (m *Memo[T]) Set(tx *Tx, value T) {
	if tx.memos == nil {
		tx.memos = map[any]any{}
	}
	tx.memos[m] = value
}

// Forget makes the next Get read.
func (m *Memo[T]) Forget(tx *Tx) { delete(tx.memos, m) }
