package proc

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Env is an environment, as NAME=value pairs. Of two with one name, the later counts.
type Env []string

// Get gives a variable's value, or "".
func (e Env) Get(name string) string {
	for _, pair := range slices.Backward(e) {
		if value, is := strings.CutPrefix(pair, name+"="); is {
			return value
		}
	}
	return ""
}

// With gives the environment with a variable set.
func (e Env) With(name, value string) Env { return append(slices.Clip(e), name+"="+value) }

// Prepending gives the environment with dir first in a list of directories.
func (e Env) Prepending(name, dir string) Env {
	if rest := e.Get(name); rest != "" {
		dir += ":" + rest
	}
	return e.With(name, dir)
}

// Find gives the path of a program on the environment's PATH, or "".
func (e Env) Find(program string) string {
	for _, dir := range filepath.SplitList(e.Get("PATH")) {
		if path, err := exec.LookPath(filepath.Join(dir, program)); err == nil && filepath.IsAbs(dir) {
			return path
		}
	}
	return ""
}

type envKey struct{}

// Adjusting gives a context whose commands have their environment changed by
// adjust, after any change that ctx makes already. nil changes nothing.
func Adjusting(ctx context.Context, adjust func(Env) Env) context.Context {
	if adjust == nil {
		return ctx
	}
	return context.WithValue(ctx, envKey{}, func(e Env) Env { return adjust(Adjusted(ctx, e)) })
}

// Adjusted gives e as the commands of ctx would get it.
func Adjusted(ctx context.Context, e Env) Env {
	if adjust, ok := ctx.Value(envKey{}).(func(Env) Env); ok {
		return adjust(e)
	}
	return e
}

// Unadjusted gives a context whose commands get their environment as it is.
func Unadjusted(ctx context.Context) context.Context { return context.WithValue(ctx, envKey{}, nil) }
