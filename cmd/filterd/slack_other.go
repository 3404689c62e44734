//go:build !linux

package main

// slackenTimers does nothing, since only Linux has the setting.
func slackenTimers() {}
