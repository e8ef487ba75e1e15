package agent

import (
	"encoding/json"
	"maps"
	"reflect"
)

// opencode spreads its home over four directories. The settings, with their plugins
// and tools, need no stand-in, since it gets by with reading them.
var (
	opencodeData  = home{variable: "XDG_DATA_HOME", dir: ".local/share", below: "opencode", login: "auth.json", renews: renewsOnlyTokens, settings: []string{"mcp-auth.json"}}
	opencodeCache = home{variable: "XDG_CACHE_HOME", dir: ".cache", below: "opencode", settings: []string{"models*.json", "bin/*", "packages/*"}}
	opencodeState = home{variable: "XDG_STATE_HOME", dir: ".local/state", below: "opencode"}
	// opencodeConfig is only made, since opencode does not start without it.
	opencodeConfig = home{variable: "XDG_CONFIG_HOME", dir: ".config", below: "opencode"}
)

// renewsOnlyTokens reports whether two files of logins differ in OAuth tokens alone. A
// login of another kind can name a server from which opencode takes settings to run.
func renewsOnlyTokens(old, renewed []byte) bool {
	var both [2]map[string]map[string]json.RawMessage
	for i, file := range [][]byte{old, renewed} {
		var logins map[string]map[string]json.RawMessage
		if json.Unmarshal(file, &logins) != nil {
			return false
		}
		for _, login := range logins {
			for key, value := range login {
				login[key], _ = json.Marshal(value) // This drops the layout.
			}
			if string(login["type"]) == `"oauth"` {
				maps.DeleteFunc(login, func(key string, _ json.RawMessage) bool {
					return key == "access" || key == "refresh" || key == "expires" || key == "accountId"
				})
			}
		}
		both[i] = logins
	}
	return reflect.DeepEqual(both[0], both[1])
}
