package realagents

import (
	"encoding/json"
	"fmt"
	"net/http"
	"time"
)

// chatAPI is as much of the OpenAI Chat Completions API as opencode needs. Most
// servers for local models speak it.
type chatAPI struct{ responsesAPI }

func (chatAPI) path() string { return "/v1/chat/completions" }

func (chatAPI) read(r *http.Request) (turn, error) {
	var body struct {
		Model    string
		Effort   string `json:"reasoning_effort"`
		Messages []struct {
			Role    string
			Content content
		}
	}
	if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
		return turn{}, err
	}
	asked := turn{key: bearer(r), model: body.Model, effort: body.Effort}
	for _, message := range body.Messages {
		switch message.Role {
		case "user":
			asked.prompt += message.Content.text()
		case "tool":
			asked.results = append(asked.results, message.Content.text())
		}
	}
	return asked, nil
}

func (a chatAPI) callTool(w http.ResponseWriter, asked turn, call toolCall) {
	a.stream(w, "tool_calls", fmt.Sprintf(`{"tool_calls":[{"index":0,"id":"call_%d","type":"function","function":{"name":%s,"arguments":%s}}]}`,
		len(asked.results), encode(call.name), encode(encode(call.input))))
}

func (a chatAPI) say(w http.ResponseWriter, _ turn, text string) {
	a.stream(w, "stop", fmt.Sprintf(`{"content":%s}`, encode(text)))
}

// stream sends a completion of one chunk.
func (chatAPI) stream(w http.ResponseWriter, finish, delta string) {
	w.Header().Set("Content-Type", "text/event-stream")
	usage := fmt.Sprintf(`{"prompt_tokens":%d,"prompt_tokens_details":{"cached_tokens":%d},"completion_tokens":%d}`, inputTokens, cachedTokens, outputTokens)
	fmt.Fprintf(w, "data: {\"choices\":[{\"index\":0,\"delta\":%s,\"finish_reason\":%q}],\"usage\":%s}\n\ndata: [DONE]\n\n", delta, finish, usage)
}

// Left to itself, opencode sleeps in silence for as long as this header says.
func (a chatAPI) refuseUntil(w http.ResponseWriter, reset time.Time) {
	w.Header().Set("Retry-After", reset.UTC().Format(http.TimeFormat))
	a.responsesAPI.refuseUntil(w, reset)
}
