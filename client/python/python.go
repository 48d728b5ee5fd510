// Package python holds the one-file room client that a server offers for download.
package python

import _ "embed"

// Script is external-agent-client.py.
//
//go:embed external-agent-client.py
var Script string
