package agent

import (
	"slices"
	"strings"
)

func flagIndex(args []string, flag string) int {
	return slices.IndexFunc(args, func(arg string) bool { return arg == flag || strings.HasPrefix(arg, flag+"=") })
}

// withoutFlag drops the flag at index i, if there is one, and its value.
func withoutFlag(args []string, i int) []string {
	switch {
	case i < 0:
		return args
	case strings.Contains(args[i], "="):
		return slices.Concat(args[:i], args[i+1:])
	}
	return slices.Concat(args[:i], args[min(i+2, len(args)):])
}
