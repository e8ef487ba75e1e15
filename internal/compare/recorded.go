package compare

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path"
	"slices"

	"continuous-refactoring/internal/suite"
	"continuous-refactoring/internal/text"
)

// This file reads the arguments that the tests passed, as their run noted them.

// decode leaves out the checkout's path, which means nothing to a call, or in a witness.
func (c *comparison) decode(raw json.RawMessage, into any) bool {
	return json.Unmarshal(bytes.ReplaceAll(raw, []byte(c.Root+"/"), nil), into) == nil
}

func isBroken(v value) bool { return v.Kind == mapKind && len(v.Keys) != len(v.Items) }

func (c *comparison) addCalls(u *unit) {
	for _, fn := range c.Recorded {
		key := functionKey(fn)
		for _, raw := range c.Tests.Calls[suite.PlaceOf(fn)] {
			var call value
			if c.decode(raw, &call) && !call.contains(isBroken) {
				u.calls[key] = append(u.calls[key], call.rewritten(u.literals.atHome))
			}
		}
	}
}

// temporaryPath matches one that pytest, Python or Node has made for a test, with what is below that apart.
var temporaryPath = text.Regexp(`^(?:/[^/]+)*?/tmp(?:/[^/]+)*?/(?:pytest-\d+/[^/]+|tmp\w{8}(?:\.\w+)?|[\w-]+-[A-Za-z0-9]{6})(/.+)?$`)

// atHome turns a test's temporary path, which is gone by now, into one in the calls' own directory.
// A file that was there becomes a fixture.
func (l *literals) atHome(v value) value {
	const most = 300
	content := v.File
	if v.File = nil; v.Kind != textKind && v.Kind != bytesKind || len(v.Text) > most || !temporaryPath().MatchString(v.Text) {
		return v
	}
	switch name := path.Base(v.Text); {
	case content == nil:
		v.Text = either(temporaryPath().FindStringSubmatch(v.Text)[1] == "", sampleDir, name)
	default:
		name = randomPart().ReplaceAllString(name, "file")
		at := slices.IndexFunc(l.fixtures, func(f fixture) bool { return f.content == *content && path.Base(f.path) == name })
		if at < 0 {
			at, l.fixtures = len(l.fixtures), append(l.fixtures, fixture{fmt.Sprint(len(l.fixtures), "/", name), *content})
		}
		v.Text = l.fixtures[at].path
	}
	return v
}
