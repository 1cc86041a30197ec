//go:build !linux

package main

func shedCode()    {}
func shedProgram() {}
