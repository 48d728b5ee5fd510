package cli

import (
	"os"
	"testing"
)

func TestAddressIsGuessedOnlyForAnUnusedDefaultFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	if server, err := (Connection{Data: "typo"}).server(); err == nil {
		t.Errorf("guessed %s for a named folder", server)
	}
	usual := Connection{Data: "./parley-data"}
	if server, err := usual.server(); server != defaultServer {
		t.Errorf("got %q, %v for the default folder", server, err)
	}
	if err := os.Mkdir(usual.Data, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile("parley-data/admin.key", []byte("key"), 0o600); err != nil {
		t.Fatal(err)
	}
	if server, err := usual.server(); err == nil {
		t.Errorf("guessed %s for a folder with a key", server)
	}
}
