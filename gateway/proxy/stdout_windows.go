package proxy

import "os"

// Stdout returns the process's standard output for Serve.
func Stdout() (out *os.File, restore func()) { return os.Stdout, func() {} }
