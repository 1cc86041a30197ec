package cli

import (
	"bufio"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// Interactive reports whether a person can answer on the command's stdin.
func Interactive(cmd *cobra.Command) bool { return IsTerminal(cmd.InOrStdin()) }

// IsTerminal reports whether a reader or writer is a terminal.
func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Confirm asks a question on stderr. Anything but yes is no.
func Confirm(cmd *cobra.Command, question string) bool {
	fmt.Fprintf(cmd.ErrOrStderr(), "%s [y/N] ", question)
	line, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n')
	if !Interactive(cmd) {
		fmt.Fprintln(cmd.ErrOrStderr()) // no terminal echoed the end of the line
	}
	answer := strings.ToLower(strings.TrimSpace(line))
	return answer == "y" || answer == "yes"
}

// Declined asks only a person at a terminal, and reports whether the answer is no.
func Declined(cmd *cobra.Command, question string) bool {
	return Interactive(cmd) && !Confirm(cmd, question)
}
