package backup

import (
	"bufio"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/parley/parley/internal/db"
)

// A row is its values in the order of the columns. Each starts with one of these bytes.
const (
	nullValue    = 0
	integerValue = 1 // then a signed varint
	bytesValue   = 2 // then the length as an unsigned varint, and the bytes
)

// maxValueBytes is far above what Parley stores, and bounds what a file can make a restore allocate.
const maxValueBytes = 64 << 20

func appendRow(encoded []byte, row []any) []byte {
	for _, value := range row {
		switch value := value.(type) {
		case int64:
			encoded = binary.AppendVarint(append(encoded, integerValue), value)
		case string:
			encoded = append(binary.AppendUvarint(append(encoded, bytesValue), uint64(len(value))), value...)
		default:
			encoded = append(encoded, nullValue)
		}
	}
	return encoded
}

type rowReader struct {
	from    *bufio.Reader
	scratch []byte
}

func (r *rowReader) rows(table tableSummary) db.Rows {
	return func(yield func([]any, error) bool) {
		row := make([]any, len(table.Columns))
		for range table.Rows {
			for i := range row {
				var err error
				if row[i], err = r.value(); err != nil {
					yield(nil, damaged(err))
					return
				}
			}
			if !yield(row, nil) {
				return
			}
		}
	}
}

func (r *rowReader) value() (any, error) {
	kind, err := r.from.ReadByte()
	switch {
	case err != nil || kind == nullValue:
		return nil, err
	case kind == integerValue:
		return binary.ReadVarint(r.from)
	case kind != bytesValue:
		return nil, fmt.Errorf("a value is of the unknown kind %d", kind)
	}
	length, err := binary.ReadUvarint(r.from)
	if err != nil {
		return nil, err
	}
	if length > maxValueBytes {
		return nil, fmt.Errorf("a value claims %d bytes", length)
	}
	r.scratch = slices.Grow(r.scratch[:0], int(length))[:length]
	_, err = io.ReadFull(r.from, r.scratch)
	return string(r.scratch), err
}

// digest sums the rows' hashes, so that it does not depend on the order in which an engine returns them.
type digest struct {
	rows int64
	sum  [sha256.Size / 8]uint64
}

// of passes rows on, adding each to the digest.
func (d *digest) of(rows db.Rows) db.Rows {
	var encoded []byte
	return observed(rows, func(row []any) {
		encoded = appendRow(encoded[:0], row)
		hash := sha256.Sum256(encoded)
		for i := range d.sum {
			d.sum[i] += binary.BigEndian.Uint64(hash[8*i:])
		}
		d.rows++
	})
}

func observed(rows db.Rows, see func([]any)) db.Rows {
	return func(yield func([]any, error) bool) {
		for row, err := range rows {
			if err == nil {
				see(row)
			}
			if !yield(row, err) {
				return
			}
		}
	}
}
