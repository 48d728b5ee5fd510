package main

import (
	"strings"
	"testing"
)

func TestPageGivesEachFlagItsVariableAndDefault(t *testing.T) {
	text := page()
	for _, want := range []string{
		"| `--listen HOST:PORT` | `PARLEY_LISTEN` | `127.0.0.1:8080` |",
		"| `--data DIR` | `PARLEY_DATA` | `./parley-data` |",
		"| `--database URL` | `PARLEY_DATABASE` | unset |",
		"`PARLEY_PUBLIC_URL`", "`PARLEY_TRUSTED_PROXY`", "`PARLEY_LIMITS`", "`PARLEY_SECRET`",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("the page lacks %s", want)
		}
	}
	if strings.Contains(text, "`--help`") || strings.Contains(text, "|  |") {
		t.Errorf("a row is not a setting, or lacks its variable or meaning:\n%s", text)
	}
}
