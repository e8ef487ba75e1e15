package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// value is where a flag's text goes, and how it is read on the way.
type value struct {
	kind kind
	set  func(string) error
	// choices are the fixed values, if there are any.
	choices []string
	// separator splits a list that is given as one string.
	separator string
}

// kind is the shape of a value, which a settings file must match.
type kind int

const (
	kindText kind = iota
	kindSwitch
	kindNumber
	kindDuration
	kindList
	kindRepeated
)

func textValue(into *string) value {
	return value{kind: kindText, set: func(s string) error {
		if *into = s; strings.TrimSpace(s) == "" {
			return errors.New("it is empty")
		}
		return nil
	}}
}

// optionalText may be empty, which is the same as leaving it out.
func optionalText(into *string) value {
	return value{kind: kindText, set: func(s string) error {
		*into = strings.TrimSpace(s)
		return nil
	}}
}

func choice[T ~string](into *T, choices ...string) value {
	return value{kind: kindText, choices: choices, set: func(s string) error {
		if s = strings.ToLower(strings.TrimSpace(s)); !slices.Contains(choices, s) {
			return fmt.Errorf("use one of %s%s", strings.Join(choices, ", "), hint("", s, choices))
		}
		*into = T(s)
		return nil
	}}
}

func switchValue(into *bool) value {
	return value{kind: kindSwitch, set: func(s string) error {
		switch strings.ToLower(strings.TrimSpace(s)) {
		case "true", "1", "yes", "on":
			*into = true
		case "false", "0", "no", "off":
			*into = false
		default:
			return errors.New("use true or false")
		}
		return nil
	}}
}

func integer[T int | int64 | uint64](into *T, least, most int64) value {
	return value{kind: kindNumber, set: func(s string) error {
		n, err := strconv.ParseInt(strings.TrimSpace(s), 10, 64)
		switch {
		case err != nil:
			return errors.New("use a whole number")
		case n < least:
			return fmt.Errorf("use %d or more", least)
		case n > most:
			return fmt.Errorf("the limit is %d", most)
		}
		*into = T(n)
		return nil
	}}
}

// amount is a number from least to most, with unit allowed at either end.
func amount(into *float64, unit string, least, most float64) value {
	return value{kind: kindNumber, set: func(s string) (err error) {
		if *into, err = strconv.ParseFloat(strings.Trim(s, " "+unit), 64); err != nil || !(*into >= least && *into <= most) {
			return fmt.Errorf("use a number from %g to %.0f", least, most)
		}
		return nil
	}}
}

func duration(into *time.Duration) value {
	return value{kind: kindDuration, set: func(s string) (err error) {
		s = strings.ToLower(strings.TrimSpace(s))
		if seconds, notBare := strconv.ParseFloat(s, 64); notBare == nil && math.Abs(seconds) < 1e9 {
			*into = time.Duration(seconds * float64(time.Second))
		} else {
			*into, err = time.ParseDuration(s)
		}
		if err != nil || *into < 0 {
			return errors.New("use seconds (90) or a duration (15m, 1h30m)")
		}
		return nil
	}}
}

func list(into *[]string, separator string) value {
	return value{kind: kindList, separator: separator, set: func(s string) error {
		*into = nil
		for item := range strings.SplitSeq(s, separator) {
			if item = strings.TrimSpace(item); item != "" {
				*into = append(*into, item)
			}
		}
		if len(*into) == 0 && s != "" {
			return errors.New("it names nothing")
		}
		return nil
	}}
}

func repeated(into *[]string) value {
	return value{kind: kindRepeated, set: func(s string) error {
		*into = append(*into, s)
		return nil
	}}
}

// globs may be repeated, and separated as in --globs.
func globs(into *[]string) value {
	return value{kind: kindRepeated, set: func(s string) error {
		var more []string
		err := list(&more, ":").set(s)
		*into = append(*into, more...)
		return err
	}}
}

func shard(index, count *int) value {
	return value{kind: kindText, set: func(s string) error {
		i, n, _ := strings.Cut(s, "/")
		if integer(count, 1, 1<<20).set(n) != nil || integer(index, 1, int64(*count)).set(i) != nil {
			return errors.New("use I/N with I from 1 to N, such as 2/4")
		}
		return nil
	}}
}
