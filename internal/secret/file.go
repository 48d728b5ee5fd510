package secret

import (
	"errors"
	"io"
	"os"
	"path/filepath"
)

// WriteFile replaces a file, whole and durably, with one that only its owner can read.
func WriteFile(path, text string) error {
	return StreamFile(path, func(file io.Writer) error {
		_, err := io.WriteString(file, text)
		return err
	})
}

// StreamFile is WriteFile for content of any size. If fill fails, the path is left as it was.
func StreamFile(path string, fill func(io.Writer) error) error {
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+"-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(fill(file), file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	return SyncFolder(filepath.Dir(path))
}

// SyncFolder makes the renaming of a folder's files durable.
func SyncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	_ = folder.Sync() // Windows cannot sync a folder, and need not
	return folder.Close()
}
