//go:build unix

package main

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/wombat/wombat/gateway/keeper/link"
)

// answer returns only if neither the keeper nor wombat could take the call.
func answer(call *link.Call) error {
	switch first(call.Args) {
	case "hook":
		return answerHook(call)
	case link.JoinCommand:
		os.Exit(link.Join(call.Args[1:]))
	case link.ShellCommand:
		return runShell(call)
	}
	return errors.New("it takes the arguments of `wombat hook`, starting with the word hook")
}

func first(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}

func runShell(call *link.Call) error {
	args := call.Args
	shell, err := link.ShellCall(call)
	if err != nil {
		return err
	}
	if answer, err := askKeeper(call); err == nil {
		os.Exit(link.RunShell(call, shell, answer))
	}
	return syscall.Exec(call.Program, append([]string{call.Program}, args...), os.Environ())
}

func answerHook(call *link.Call) error {
	if answer, err := askKeeper(call); err == nil {
		os.Exit(answer.Print())
	}
	if call.Input != nil {
		if err := replaceStdin(call); err != nil {
			return err
		}
	}
	if err := os.Setenv(link.StartedVariable, strconv.FormatInt(call.Started.UnixNano(), 10)); err != nil {
		return err
	}
	return syscall.Exec(call.Program, append([]string{call.Program}, call.Args...), os.Environ())
}

func askKeeper(call *link.Call) (link.Answer, error) {
	dir := link.KeepersDir(call.Args, os.Getenv)
	if !filepath.IsAbs(dir) {
		return link.Answer{}, errors.New("only wombat knows where a relative home leads")
	}
	address, err := link.Locate(dir)
	if err != nil {
		return link.Answer{}, err
	}
	socket, err := address.Dial()
	if err != nil {
		return link.Answer{}, err
	}
	return call.Exchange(socket)
}

// replaceStdin gives back the input that a keeper took and did not answer. The file has no name.
// In /tmp, a contained program could open it in time, and change the call that is decided.
func replaceStdin(call *link.Call) error {
	file, err := os.CreateTemp(link.KeepersDir(call.Args, os.Getenv), "input-")
	if err != nil {
		return err
	}
	defer file.Close()
	removeErr := os.Remove(file.Name())
	_, writeErr := file.Write(call.Input)
	_, seekErr := file.Seek(0, io.SeekStart)
	return errors.Join(removeErr, writeErr, seekErr, unix.Dup2(int(file.Fd()), syscall.Stdin))
}
