package agent

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"
)

const contextOverflow = "ContextOverflowError"

// opencodeError is a failure that opencode has given up on.
type opencodeError struct {
	Name string
	Data struct {
		Message string
		// Ref points into opencode's log, in the place of a reason.
		Ref          string
		StatusCode   int
		ResponseBody string
	}
}

func (e *opencodeError) failure(exit *Failure) *Failure {
	var body struct {
		Error struct {
			Type, Code string
			ResetsAt   float64 `json:"resets_at"`
		}
	}
	json.Unmarshal([]byte(e.Data.ResponseBody), &body) // Each provider has a form of its own.
	is := func(code string) bool { return body.Error.Type == code || body.Error.Code == code }
	reason, status := cmp.Or(e.Data.Message, e.Name, "no reason given"), e.Data.StatusCode
	switch {
	case is("usage_limit_reached"), is("FreeUsageLimitError"), is("GoUsageLimitError"):
		failure := explain(exit, UsageLimit, reason)
		if body.Error.ResetsAt > 0 {
			failure.ResetAt = time.Unix(int64(body.Error.ResetsAt), 0)
		}
		return failure
	case is("insufficient_quota"), status == 402, status == 400 && strings.Contains(reason, "credit balance"):
		return explain(exit, Unavailable, reason+creditAdvice)
	case e.Name == "ProviderAuthError", status == 401, status == 403:
		return explain(exit, Unavailable, reason+" — run `opencode auth login`, or check the API key")
	// A provider that has no key has no models either.
	case is("model_not_found"), status == 404, e.Name == "UnknownError" && strings.HasPrefix(reason, "Model not found"):
		return explain(exit, Unavailable, reason+" — give --model a name that `opencode models` lists, or run `opencode auth login`")
	case e.Data.Ref != "":
		return explain(exit, Unavailable, "opencode failed: "+reason+" — --agent-arg=--print-logs puts them in the agent's log")
	case status == 408, status == 429, status >= 500:
		return explain(exit, Transient, reason)
	case e.Name != "APIError" && e.Name != "UnknownError", aboutThePrompt().MatchString(reason):
		return explain(exit, Failed, "opencode failed: "+reason)
	}
	// What we have not seen is likelier the account's or the network's than the target's.
	return explain(exit, Transient, "opencode failed: "+reason)
}
