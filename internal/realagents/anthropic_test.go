package realagents

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"
)

// messagesAPI is as much of the Anthropic Messages API as claude needs.
type messagesAPI struct{}

func (messagesAPI) path() string { return "/v1/messages" }

func (messagesAPI) read(r *http.Request) (turn, error) {
	var body struct {
		Model    string
		Output   struct{ Effort string } `json:"output_config"`
		Messages []struct {
			Role    string
			Content content
		}
	}
	if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
		return turn{}, err
	}
	asked := turn{key: cmp.Or(r.Header.Get("X-Api-Key"), bearer(r)), model: body.Model, effort: body.Output.Effort}
	for _, message := range body.Messages {
		if message.Role == "user" {
			asked.prompt += message.Content.text()
		}
		for _, block := range message.Content {
			if block.Type == "tool_result" {
				asked.results = append(asked.results, block.Content.text())
			}
		}
	}
	return asked, nil
}

func (a messagesAPI) callTool(w http.ResponseWriter, asked turn, call toolCall) {
	a.stream(w, asked, "tool_use",
		fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d","name":%s,"input":{}}`, len(asked.results), encode(call.name)),
		fmt.Sprintf(`{"type":"input_json_delta","partial_json":%s}`, encode(encode(call.input))))
}

func (a messagesAPI) say(w http.ResponseWriter, asked turn, text string) {
	a.stream(w, asked, "end_turn", `{"type":"text","text":""}`, fmt.Sprintf(`{"type":"text_delta","text":%s}`, encode(text)))
}

// stream sends a message of one block, which starts empty and gets one delta.
func (messagesAPI) stream(w http.ResponseWriter, asked turn, stop, block, delta string) {
	usage := fmt.Sprintf(`{"input_tokens":%d,"cache_read_input_tokens":%d,"output_tokens":0}`, inputTokens-cachedTokens, cachedTokens)
	send(w, "message_start", `"message":{"id":"msg_%d","type":"message","role":"assistant","model":%s,"content":[],"usage":%s}`,
		len(asked.results), encode(asked.model), usage)
	send(w, "content_block_start", `"index":0,"content_block":%s`, block)
	send(w, "content_block_delta", `"index":0,"delta":%s`, delta)
	send(w, "content_block_stop", `"index":0`)
	send(w, "message_delta", `"delta":{"stop_reason":%s},"usage":{"output_tokens":%d}`, encode(stop), outputTokens)
	send(w, "message_stop", "")
}

func (messagesAPI) refuseKey(w http.ResponseWriter) {
	refuse(w, http.StatusUnauthorized, apiError{Type: "authentication_error", Message: "invalid x-api-key"})
}

// Only the headers tell a usage limit from a passing rate limit.
func (messagesAPI) refuseUntil(w http.ResponseWriter, reset time.Time) {
	w.Header().Set("Anthropic-Ratelimit-Unified-Status", "rejected")
	w.Header().Set("Anthropic-Ratelimit-Unified-Representative-Claim", "five_hour")
	w.Header().Set("Anthropic-Ratelimit-Unified-Reset", strconv.FormatInt(reset.Unix(), 10))
	refuse(w, http.StatusTooManyRequests, apiError{Type: "rate_limit_error", Message: "the mock says no"})
}
