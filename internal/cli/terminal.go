package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/parley/parley/internal/plain"
)

// Terminal is a command's standard streams.
type Terminal struct {
	In       io.Reader
	Out, Err io.Writer
}

// Printf writes to standard output. Pass others' text through plain.Line or plain.Quote first.
func (t Terminal) Printf(format string, args ...any) { fmt.Fprintf(t.Out, format, args...) }

// Notef writes one line to standard error, where it stays out of a script's data.
func (t Terminal) Notef(format string, args ...any) { fmt.Fprintf(t.Err, format+"\n", args...) }

// JSON writes a value as one line. JSON lets through some characters that drive a
// terminal, so those are escaped too.
func (t Terminal) JSON(value any) error {
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	escaped := strings.ReplaceAll(strings.TrimSuffix(line.String(), "\n"), "\x7f", `\u007f`)
	_, err := fmt.Fprintln(t.Out, plain.Line(escaped))
	return err
}

// Table writes aligned columns, with every cell made safe.
func (t Terminal) Table(rows [][]string) error {
	table := tabwriter.NewWriter(t.Out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = plain.Line(strings.ReplaceAll(cell, "\t", " "))
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	return table.Flush()
}
