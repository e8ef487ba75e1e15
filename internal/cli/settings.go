package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"continuous-refactoring/internal/disk"
)

const (
	settingsFile    = ".continuous-refactoring/config.json"
	settingsLimit   = 1 << 20
	settingsVersion = 1
	envPrefix       = "CONTINUOUS_REFACTORING_"
)

// targetSources replace each other as a whole: the highest layer that has one
// of them decides them all.
var targetSources = []string{"find", "targets", "sarif", "globs", "extensions", "paths"}

// fileFlags name files, which the settings file gives from the project's root.
var fileFlags = []string{"targets", "sarif", "refactoring-prompt", "fix-prompt", "export", "artifacts-dir"}

// layer is the settings from one place.
type layer map[string]source

// inherit fills in what the command line left unset: from the environment, and
// then from the project's settings file.
func (in *invocation) inherit() error {
	w, err := in.workplace()
	if err != nil {
		return err
	}
	if w.shared, err = in.settingsAt(w.dir); err != nil {
		return err
	}
	in.inheritFrom(w.shared)
	return nil
}

func (in *invocation) inheritFrom(file layer) {
	for _, below := range []layer{in.environment(), file} {
		targeted := slices.ContainsFunc(targetSources, in.given) || in.typed("focus-on-live-migrations")
		for name, from := range below {
			displaced := targeted && (slices.Contains(targetSources, name) || name == "focus-on-live-migrations")
			applies := slices.Contains(in.command.flags, name) || name == "in-repo-taste"
			if applies && !in.given(name) && !displaced {
				in.sources[name] = from
			}
		}
	}
}

// settable lists the flags that the environment and the file may set.
func settable() []option {
	return slices.DeleteFunc(new(settings).options(), func(o option) bool { return o.group == groupCommand })
}

func (o option) variable() string {
	return envPrefix + strings.ToUpper(strings.ReplaceAll(o.name, "-", "_"))
}

func (in *invocation) environment() layer {
	set := layer{}
	for _, o := range settable() {
		if value := in.getenv(o.variable()); value != "" && o.value.kind == kindRepeated {
			set[o.name] = source{o.variable(), strings.Split(strings.TrimSpace(value), "\n")}
		} else if value != "" {
			set[o.name] = source{o.variable(), []string{value}}
		}
	}
	return set
}

func (in *invocation) settingsAt(dir string) (layer, error) {
	path := filepath.Join(dir, settingsFile)
	content, err := disk.ReadText(path, settingsLimit)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, &exitError{2, err}
	}
	set, err := parseSettings(content, dir)
	if err != nil {
		return nil, badUsage("%s: %w\n`%s help settings` describes the file.", path, err, program)
	}
	return set, nil
}

func parseSettings(content, dir string) (layer, error) {
	var fields disk.Fields
	if strings.TrimSpace(content) == "" {
		return nil, nil
	}
	if err := disk.Decode(content, &fields); err != nil {
		return nil, err
	}
	var version int
	if raw, ok := fields["schema_version"]; ok && json.Unmarshal(raw, &version) != nil {
		return nil, errors.New(`"schema_version" must be a whole number`)
	}
	if err := disk.CheckVersion("the file", version, settingsVersion); err != nil {
		return nil, err
	}
	delete(fields, "schema_version")
	set, options := layer{}, settable()
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		name := strings.ToLower(strings.TrimSpace(key))
		i := slices.IndexFunc(options, func(o option) bool { return o.name == name })
		if i < 0 {
			return nil, unknownKey(key, options)
		} else if _, twice := set[name]; twice {
			return nil, fmt.Errorf("%q is set twice; remove one", name)
		}
		values, err := options[i].fromJSON(fields[key], dir)
		if err != nil {
			return nil, err
		} else if len(values) > 0 {
			set[name] = source{settingsFile, values}
		}
	}
	return set, nil
}

func unknownKey(key string, options []option) error {
	if slices.ContainsFunc(new(settings).commandOptions(), func(o option) bool { return o.name == key }) {
		return fmt.Errorf("%q can only be given on the command line; remove it", key)
	}
	var names []string
	for _, o := range options {
		names = append(names, o.name)
	}
	return fmt.Errorf("unknown key %q%s", key, hint("", strings.TrimLeft(key, "-"), names))
}

var kindNames = map[kind]string{
	kindText: "a string", kindSwitch: "true or false", kindNumber: "a number", kindDuration: `a number of seconds or a string such as "15m"`,
	kindList: "a string or a list of strings", kindRepeated: "a string or a list of strings",
}

// fromJSON gives a setting as it would be typed, and checks its value.
func (o option) fromJSON(raw json.RawMessage, dir string) (values []string, err error) {
	k, found := o.value.kind, "an object"
	var one string
	switch raw[0] {
	case 'n':
		return nil, nil
	case '"':
		if found = "a string"; k != kindSwitch && k != kindNumber && json.Unmarshal(raw, &one) == nil {
			values = []string{one}
		}
	case 't', 'f':
		if found = string(raw); o.bare != "" && raw[0] == 'f' {
			return nil, nil
		} else if o.bare != "" {
			values = []string{o.bare}
		} else if k == kindSwitch {
			values = []string{found}
		}
	case '[':
		if found = "that list"; k != kindList && k != kindRepeated || json.Unmarshal(raw, &values) != nil {
			values = nil
		} else if len(values) == 0 {
			return nil, nil
		} else if k == kindList {
			values = []string{strings.Join(values, o.value.separator)}
		}
	case '{':
	default:
		if found = "a number"; k == kindNumber || k == kindDuration {
			values = []string{string(raw)}
		}
	}
	if values == nil {
		return nil, fmt.Errorf("%q must be %s, not %s", o.name, kindNames[k], found)
	}
	for i, value := range values {
		if err := o.value.set(value); err != nil {
			return nil, fmt.Errorf("%q cannot be %q: %w", o.name, value, err)
		}
		if slices.Contains(fileFlags, o.name) && value != "" {
			values[i] = disk.From(dir, value)
		} else if o.name == "sandbox-write" && !strings.HasPrefix(value, "~") {
			values[i] = disk.From(dir, value)
		}
	}
	return values, nil
}

// saveSettings writes flags into the project's settings file, and keeps the
// keys that it has.
func saveSettings(dir string, values map[string]string) error {
	path := filepath.Join(dir, settingsFile)
	var fields disk.Fields
	if content, err := disk.ReadText(path, settingsLimit); err == nil && strings.TrimSpace(content) != "" {
		if err := disk.Decode(content, &fields); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	maps.DeleteFunc(fields, func(key string, _ json.RawMessage) bool { return values[strings.ToLower(strings.TrimSpace(key))] != "" })
	fields, err := disk.Overlay(fields, values)
	if err != nil {
		return err
	}
	for _, o := range settable() {
		if value, given := values[o.name]; given && o.value.kind == kindSwitch {
			var on bool
			if err := switchValue(&on).set(value); err != nil {
				return err
			}
			fields[o.name] = json.RawMessage(strconv.FormatBool(on))
		}
	}
	data, err := disk.Encode(fields)
	if err != nil {
		return err
	}
	return disk.WriteFile(path, data, 0o644)
}
