package cli

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/wombat/wombat/gateway/display"
)

// PrintTable writes rows in aligned columns. Every cell is escaped, so it may hold anyone's text.
func PrintTable(w io.Writer, rows [][]string) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = display.Line(cell)
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	return table.Flush()
}

// PrintList prints items as JSON, or their rows as a table. If there are only headings, it prints ifNone instead.
func PrintList(out io.Writer, asJSON bool, items any, rows [][]string, ifNone string) error {
	if asJSON {
		return PrintJSON(out, items)
	}
	if len(rows) == 1 {
		rows = [][]string{{ifNone}}
	}
	return PrintTable(out, rows)
}
