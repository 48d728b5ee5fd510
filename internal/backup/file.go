// Package backup works on a deployment as a whole: it writes and restores backup
// files, moves SQLite to PostgreSQL, and resets the secret.
package backup

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"
)

// A backup file is the line "parley backup 1", a gzip stream, and the SHA-256 of
// both. The stream is a line of JSON, the header, and then each table's rows.
const (
	signature = "parley backup "
	format    = 1

	maxHeaderBytes = 1 << 20
)

type header struct {
	CreatedAt time.Time      `json:"created_at"`
	Schema    int64          `json:"schema"`
	Secret    []byte         `json:"secret"`
	AdminKey  string         `json:"admin_key,omitempty"`
	Tables    []tableSummary `json:"tables"`
}

type tableSummary struct {
	Name    string   `json:"name"`
	Columns []string `json:"columns"`
	Rows    int64    `json:"rows"`
}

func writeFile(file io.Writer, h header, writeRows func(io.Writer) error) error {
	checksum := sha256.New()
	summed := bufio.NewWriterSize(io.MultiWriter(file, checksum), 1<<18)
	if _, err := fmt.Fprintf(summed, "%s%d\n", signature, format); err != nil {
		return err
	}
	stream := gzip.NewWriter(summed)
	if err := json.NewEncoder(stream).Encode(h); err != nil {
		return err
	}
	if err := writeRows(stream); err != nil {
		return err
	}
	if err := stream.Close(); err != nil {
		return err
	}
	if err := summed.Flush(); err != nil {
		return err
	}
	_, err := file.Write(checksum.Sum(nil))
	return err
}

// readFile checks the whole file, and returns its header and a reader at its first row.
func readFile(file *os.File) (h header, rows *bufio.Reader, err error) {
	info, err := file.Stat()
	if err != nil {
		return h, nil, err
	}
	if !info.Mode().IsRegular() {
		return h, nil, errors.New("a backup is one regular file, and this is not")
	}
	start, err := checkFormat(file)
	if err != nil {
		return h, nil, err
	}
	end := info.Size() - sha256.Size
	if err := checkSum(file, start, end); err != nil {
		return h, nil, err
	}
	stream, err := gzip.NewReader(io.NewSectionReader(file, start, end-start))
	if err != nil {
		return h, nil, damaged(err)
	}
	rows = bufio.NewReaderSize(stream, maxHeaderBytes)
	line, err := rows.ReadSlice('\n')
	if err == nil {
		err = json.Unmarshal(line, &h)
	}
	if err != nil {
		return h, nil, damaged(err)
	}
	return h, rows, nil
}

// checkFormat reads the first line, and returns its length.
func checkFormat(file io.ReaderAt) (int64, error) {
	opening, err := io.ReadAll(io.NewSectionReader(file, 0, 64))
	if err != nil {
		return 0, err
	}
	line, _, _ := strings.Cut(string(opening), "\n")
	number, signed := strings.CutPrefix(line, signature)
	found, err := strconv.Atoi(number)
	switch {
	case len(opening) == 0:
		return 0, errors.New("the file is empty")
	case strings.HasPrefix(line, "SQLite format 3"):
		return 0, errors.New("this is a SQLite database, not a file from `parley backup`: to serve it, put it in a data folder as parley.db, with its secret")
	case !signed:
		return 0, errors.New("this is not a file from `parley backup`; if it was compressed or encrypted since, undo that first")
	case err != nil || found < 1:
		return 0, damaged(errors.New("its first line was changed, as a copy in text mode does"))
	case found > format:
		return 0, fmt.Errorf("this backup is from a newer Parley (file format %d; this release reads up to %d), so upgrade Parley", found, format)
	}
	return int64(len(line) + 1), nil
}

func checkSum(file io.ReaderAt, start, end int64) error {
	if end <= start {
		return damaged(io.ErrUnexpectedEOF)
	}
	found, recorded := sha256.New(), make([]byte, sha256.Size)
	if _, err := io.Copy(found, io.NewSectionReader(file, 0, end)); err != nil {
		return err
	}
	if _, err := file.ReadAt(recorded, end); err != nil {
		return err
	}
	if !bytes.Equal(found.Sum(nil), recorded) {
		return damaged(errors.New("its checksum does not match"))
	}
	return nil
}

func damaged(cause error) error { return fmt.Errorf("the backup is damaged or cut short: %w", cause) }
