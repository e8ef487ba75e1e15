package proc

import "syscall"

const (
	getModes             = syscall.TIOCGETA
	setModes             = syscall.TIOCSETA
	setModesAndDropInput = syscall.TIOCSETAF
)
