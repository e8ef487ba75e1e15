package agent

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"net/url"
	"os"
	"path/filepath"

	"continuous-refactoring/internal/proc"
	"continuous-refactoring/internal/scratch"
)

//go:embed opencode_plugin.mjs
var opencodePlugin []byte

// opencodeDefaults hold unless the user has set them.
var opencodeDefaults = map[string]string{
	// No session is kept, and workers do not meet in one database.
	"OPENCODE_DB": ":memory:",
	// opencode loads no plugin until it has tried to install a package that ours does
	// not need. Without a network, npm's own patience makes that take over a minute.
	"npm_config_fetch_retries": "0",
	"npm_config_fetch_timeout": "20000",
}

// enterOpencode gives the context for a call, with what opencode takes only from
// its environment. leave must follow the call.
func (c *CLI) enterOpencode(ctx context.Context, call Call) (_ context.Context, leave func(), err error) {
	// opencode works in $PWD, whatever its working directory is.
	dir, err := filepath.Abs(call.Dir)
	if err != nil {
		return nil, nil, err
	}
	ctx = proc.Adjusting(ctx, func(e proc.Env) proc.Env { return e.With("PWD", dir).With("OPENCODE_DISABLE_AUTOUPDATE", "1") })
	if c.terminal != nil {
		return ctx, func() {}, nil
	}
	own, err := scratch.New()
	if err != nil {
		return nil, nil, err
	}
	users, plugin := proc.Env(c.options.Env), own.Join("continuous-refactoring.js")
	settings, err := opencodeSettings(users.Get("OPENCODE_CONFIG_CONTENT"), plugin, call.ReadOnly)
	if err = errors.Join(err, os.WriteFile(plugin, opencodePlugin, 0o600)); err != nil {
		own.Remove()
		return nil, nil, err
	}
	// The plugin puts these back for the commands that opencode starts.
	restored := map[string]string{}
	for _, h := range homes["opencode"] {
		restored[h.variable] = users.Get(h.variable)
	}
	for name := range opencodeDefaults {
		restored[name] = users.Get(name)
	}
	return proc.Adjusting(ctx, func(e proc.Env) proc.Env {
		for name, value := range opencodeDefaults {
			e = e.With(name, cmp.Or(users.Get(name), value))
		}
		return e.With("OPENCODE_CONFIG_CONTENT", settings).With("CONTINUOUS_REFACTORING_USERS_ENV", string(marshal(restored)))
	}), own.Remove, nil
}

// opencodeReaderSettings leaves the reader no tool but these, whatever the user allows
// or installs. The last rule that matches counts, so the order matters.
const opencodeReaderSettings = `{"mode": "primary", "permission":
	{"*": "deny", "read": "allow", "grep": "allow", "glob": "allow", "external_directory": "allow"}}`

// opencodeSettings adds ours to the user's inline settings, which opencode lays over
// those of its files.
func opencodeSettings(users, plugin string, readOnly bool) (string, error) {
	var all map[string]json.RawMessage
	var parts struct {
		Plugin []json.RawMessage
		Agent  map[string]json.RawMessage
	}
	inline := []byte(cmp.Or(users, "{}"))
	if json.Unmarshal(inline, &all) != nil || json.Unmarshal(inline, &parts) != nil || all == nil {
		return "", errors.New("OPENCODE_CONFIG_CONTENT must be a plain JSON object; mend it, or move it to a file that OPENCODE_CONFIG names")
	}
	all["plugin"] = marshal(append(parts.Plugin, marshal((&url.URL{Scheme: "file", Path: plugin}).String())))
	all["snapshot"] = marshal(false) // The driver has its own, and this one copies the tree at each step.
	if readOnly {
		if parts.Agent == nil {
			parts.Agent = map[string]json.RawMessage{}
		}
		parts.Agent[opencodeReader] = json.RawMessage(opencodeReaderSettings)
		all["agent"] = marshal(parts.Agent)
	}
	return string(marshal(all)), nil
}

func marshal[T bool | string | []json.RawMessage | map[string]json.RawMessage | map[string]string](value T) json.RawMessage {
	data, _ := json.Marshal(value) // These types always encode.
	return data
}
