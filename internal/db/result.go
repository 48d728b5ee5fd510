package db

import "context"

// Reading is Read for a query that returns a value.
func Reading[T any](ctx context.Context, d *DB, query func(*Tx) (T, error)) (result T, err error) {
	err = d.Read(ctx, storing(&result, query))
	return result, err
}

// Writing is Write for a change that returns a value.
func Writing[T any](ctx context.Context, d *DB, lock string, change func(*Tx) (T, error)) (result T, err error) {
	err = d.Write(ctx, lock, storing(&result, change))
	return result, err
}

func storing[T any](result *T, fn func(*Tx) (T, error)) func(*Tx) error {
	return func(tx *Tx) (err error) {
		*result, err = fn(tx)
		return err
	}
}
