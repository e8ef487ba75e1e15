//go:build go1.21

package godriver

import (
	"os"
	"slices"
	"strings"
)

// changedVariables gives those that are set anew, and with a minus those that are gone.
func changedVariables(before, now []string) (changed []string) {
	for _, variable := range now {
		if !slices.Contains(before, variable) {
			changed = append(changed, variable)
		}
	}
	for _, variable := range before {
		name, _, _ := strings.Cut(variable, "=")
		if _, isSet := os.LookupEnv(name); !isSet {
			changed = append(changed, "-"+name)
		}
	}
	slices.Sort(changed)
	return changed
}

// setEnvironment keeps what one program set from reaching the next.
func setEnvironment(variables []string) {
	os.Clearenv()
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		os.Setenv(name, value)
	}
}
