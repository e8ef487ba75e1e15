package proc

import "syscall"

const (
	getModes = syscall.TCGETS
	setModes = syscall.TCSETS
	// setModesAndDropInput is TCSETSF, which package syscall lacks.
	setModesAndDropInput = syscall.TCSETS + 2
)
