package cli

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
)

var errHelp = flag.ErrHelp

// source is where a setting came from, and what it said.
type source struct {
	origin string
	values []string
}

const (
	fromFlag    = "flag"
	fromDefault = "default"
)

// given reports whether the user set a flag, in any of the ways.
func (in *invocation) given(name string) bool {
	s, set := in.sources[name]
	return set && s.origin != fromDefault
}

// typed reports whether a flag is on the command line.
func (in *invocation) typed(name string) bool { return in.sources[name].origin == fromFlag }

// optionsOf gives the command's flags, bound to s.
func (c *command) optionsOf(s *settings) []option {
	options := slices.DeleteFunc(s.options(), func(o option) bool { return !slices.Contains(c.flags, o.name) })
	for i, o := range options {
		if preset, ok := c.presets[o.name]; ok {
			options[i].preset = preset
		}
	}
	return options
}

func (in *invocation) parse(args []string) error {
	in.sources = map[string]source{}
	options := in.command.optionsOf(&in.settings)
	set := flag.NewFlagSet(in.command.name, flag.ContinueOnError)
	set.SetOutput(io.Discard)
	for _, o := range options {
		note := func(s string) error {
			in.sources[o.name] = source{fromFlag, append(in.sources[o.name].values, s)}
			return nil
		}
		if o.value.kind == kindSwitch {
			set.BoolFunc(o.name, "", note)
		} else {
			set.Func(o.name, "", note)
		}
	}
	// Package flag stops at the first operand, and users put flags after it.
	for args = fillBare(args, options); len(args) > 0; {
		if err := set.Parse(args); err != nil {
			return in.syntaxError(err)
		}
		if used := len(args) - set.NArg(); set.NArg() == 0 || used > 0 && args[used-1] == "--" {
			in.operands = append(in.operands, set.Args()...)
			break
		}
		in.operands, args = append(in.operands, set.Arg(0)), set.Args()[1:]
	}
	if err := cmp.Or(in.checkOperands(), in.applyAll()); err != nil || in.command.standalone {
		return err
	}
	if err := in.recoverFirst(); err != nil {
		return err
	}
	// Only now is it known where the project, and so its settings file, is.
	in.badSettings = cmp.Or(in.inherit(), in.applyAll())
	if in.command.name == "doctor" {
		return nil
	}
	return in.badSettings
}

// applyAll makes the settings anew from their sources.
func (in *invocation) applyAll() error {
	in.settings = settings{}
	for _, o := range in.command.optionsOf(&in.settings) {
		if err := in.apply(o); err != nil {
			return err
		}
	}
	return nil
}

// fillBare gives its default value to a flag that stands without one.
func fillBare(args []string, options []option) []string {
	args = slices.Clone(args)
	for _, o := range options {
		for i, arg := range args {
			if o.bare != "" && arg == "--"+o.name && (i+1 == len(args) || strings.HasPrefix(args[i+1], "-")) {
				args[i] += "=" + o.bare
			}
		}
	}
	return args
}

func (in *invocation) apply(o option) error {
	from, set := in.sources[o.name]
	if !set && o.preset == "" {
		return nil
	} else if !set {
		from = source{fromDefault, []string{o.preset}}
	}
	if o.value.kind != kindRepeated {
		from.values = from.values[len(from.values)-1:]
	}
	in.sources[o.name] = from
	for _, s := range from.values {
		if err := o.value.set(s); err != nil && from.origin == fromFlag {
			return badUsage("--%s cannot be %q: %w", o.name, s, err)
		} else if err != nil {
			return badUsage("%s: %s cannot be %q: %w", from.origin, o.name, s, err)
		}
	}
	return nil
}

func (in *invocation) syntaxError(err error) error {
	if errors.Is(err, errHelp) {
		return err
	}
	if name, unknown := strings.CutPrefix(err.Error(), "flag provided but not defined: -"); unknown {
		return in.usageError("%s has no flag --%s%s", in.command.name, name, hint("--", name, in.command.flags))
	}
	if name, empty := strings.CutPrefix(err.Error(), "flag needs an argument: -"); empty {
		return in.usageError("--%s needs a value", name)
	}
	return in.usageError("%v", err)
}

func (in *invocation) checkOperands() error {
	c := in.command
	switch {
	case len(in.operands) > c.mostOperands():
		return in.usageError("%s does not take %q; quote a value that has spaces or a *", c.name, in.operands[c.mostOperands()])
	case len(in.operands) == 0 && c.operands != "" && c.operands[0] != '[':
		return in.usageError("%s needs %s", c.name, c.operands)
	}
	return nil
}

func (in *invocation) usageError(format string, args ...any) error {
	return badUsage("%s\n%s\nRun `%s help %s` for its flags.", fmt.Sprintf(format, args...), in.command.usage(), program, in.command.name)
}
