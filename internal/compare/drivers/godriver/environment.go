//go:build go1.21

package godriver

import (
	"os"
	"slices"
	"strings"
	"sync"
)

// asked are the variables that the code has read since the last step.
var asked struct {
	sync.Mutex
	names []string
}

// Getenv stands in for os.Getenv, and notes the name.
func Getenv(real func(string) string) func(string) string {
	return func(name string) string { return real(noted(name)) }
}

// LookupEnv does as much for os.LookupEnv.
func LookupEnv(real func(string) (string, bool)) func(string) (string, bool) {
	return func(name string) (string, bool) { return real(noted(name)) }
}

func noted(name string) string {
	asked.Lock()
	defer asked.Unlock()
	if len(asked.names) < mostItems {
		asked.names = append(asked.names, name)
	}
	return name
}

func takeAsked() (names []string) {
	asked.Lock()
	defer asked.Unlock()
	names, asked.names = asked.names, nil
	return names
}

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

// SetCommandLine gives the program arguments after its name.
func SetCommandLine(args ...string) { os.Args = append([]string{"program"}, args...) }

// setEnvironment keeps what one program set from reaching the next.
func setEnvironment(variables []string) {
	os.Clearenv()
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		os.Setenv(name, value)
	}
}
