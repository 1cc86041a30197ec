package main

import (
	"bufio"
	"fmt"
	"iter"
	"maps"
	"os"
	"strings"
	"syscall"
)

// Linux maps a file in pieces of up to 2 MiB, so package initialisation alone pulls
// in half of a program that a gateway uses little of. What is shed comes back on demand.

// shedCode unmaps the program's code, which is quick enough for a start.
func shedCode() {
	for start, end := range unchangedMappings() {
		advise(start, end, syscall.MADV_DONTNEED)
		return
	}
}

// shedProgram unmaps its code and constants, and has them come back in small pieces.
func shedProgram() {
	const stripe = 256 << 10
	for start, end := range maps.Collect(unchangedMappings()) { // all are read first, since advice splits them
		for at := start; at < end; at += 2 * stripe {
			advise(at, min(at+stripe, end), syscall.MADV_NOHUGEPAGE) // no piece crosses a change of advice
		}
		advise(start, end, syscall.MADV_DONTNEED)
	}
}

func advise(start, end, advice uintptr) {
	_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, start, end-start, advice) // a failure only costs memory
}

// unchangedMappings yields the read-only parts of the program, code first, less any that a loader or a debugger has changed.
func unchangedMappings() iter.Seq2[uintptr, uintptr] {
	return func(yield func(start, end uintptr) bool) {
		program, _ := os.Executable()
		file, err := os.Open("/proc/self/smaps")
		if err != nil || program == "" {
			return
		}
		defer file.Close()
		var start, end uintptr
		lines := bufio.NewScanner(file)
		lines.Buffer(make([]byte, 512), bufio.MaxScanTokenSize) // the kernel counts the pages of each mapping that is read
		for lines.Scan() {
			switch line := lines.Text(); {
			case strings.HasSuffix(line, " "+program):
				var access string
				if _, err := fmt.Sscanf(line, "%x-%x %s", &start, &end, &access); err != nil || strings.Contains(access, "w") {
					return
				}
			case end > start && strings.HasPrefix(line, "Anonymous:"):
				if strings.HasSuffix(line, " 0 kB") && !yield(start, end) {
					return
				}
				start, end = 0, 0
			}
		}
	}
}
