package realagents

import (
	"encoding/json"
	"fmt"
	"net/http"
	"time"
)

// responsesAPI is as much of the OpenAI Responses API as codex needs.
type responsesAPI struct{}

func (responsesAPI) path() string { return "/v1/responses" }

func (responsesAPI) read(r *http.Request) (turn, error) {
	var body struct {
		Model     string
		Reasoning struct{ Effort string }
		Input     []struct {
			Type, Role      string
			Content, Output content
		}
	}
	if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
		return turn{}, err
	}
	asked := turn{key: bearer(r), model: body.Model, effort: body.Reasoning.Effort}
	for _, item := range body.Input {
		switch {
		case item.Role == "user":
			asked.prompt += item.Content.text()
		case item.Type == "function_call_output":
			asked.results = append(asked.results, item.Output.text())
		}
	}
	return asked, nil
}

func (a responsesAPI) callTool(w http.ResponseWriter, asked turn, call toolCall) {
	a.stream(w, asked, fmt.Sprintf(`{"type":"function_call","call_id":"call_%d","name":%s,"arguments":%s}`,
		len(asked.results), encode(call.name), encode(encode(call.input))))
}

func (a responsesAPI) say(w http.ResponseWriter, asked turn, text string) {
	a.stream(w, asked, fmt.Sprintf(`{"type":"message","id":"msg_0","role":"assistant","content":[{"type":"output_text","text":%s}]}`, encode(text)))
}

// stream sends a response of one item.
func (responsesAPI) stream(w http.ResponseWriter, asked turn, item string) {
	usage := fmt.Sprintf(`{"input_tokens":%d,"input_tokens_details":{"cached_tokens":%d},"output_tokens":%d,"total_tokens":%d}`,
		inputTokens, cachedTokens, outputTokens, inputTokens+outputTokens)
	send(w, "response.created", `"response":{"id":"resp_%d"}`, len(asked.results))
	send(w, "response.output_item.done", `"output_index":0,"item":%s`, item)
	send(w, "response.completed", `"response":{"id":"resp_%d","usage":%s}`, len(asked.results), usage)
}

func (responsesAPI) refuseKey(w http.ResponseWriter) {
	refuse(w, http.StatusUnauthorized, apiError{Type: "invalid_request_error", Code: "invalid_api_key", Message: "the mock says no"})
}

func (responsesAPI) refuseUntil(w http.ResponseWriter, reset time.Time) {
	refuse(w, http.StatusTooManyRequests, apiError{Type: "usage_limit_reached", Message: "the mock says no", ResetsAt: reset.Unix()})
}
