package realagents

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// goodKey is the one credential that the mock accepts.
const goodKey = "dummy-key-for-the-mock"

// What the mock charges for each response. Input includes the cached tokens.
const inputTokens, cachedTokens, outputTokens = 700, 100, 30

// play is how the model acts in a call whose prompt has cue.
type play struct {
	cue string
	// tools are called one a turn, and then the model says answer.
	tools  []toolCall
	answer string
	// limitedUntil, if set, makes every turn a usage limit.
	limitedUntil time.Time
	// instead, if set, takes the place of the answer.
	instead func(http.ResponseWriter, turn)
}

type toolCall struct {
	name  string
	input toolInput
}

// toolInput has the arguments of all the tools that the tests call.
type toolInput struct {
	Cmd         string `json:"cmd,omitempty"`
	Login       *bool  `json:"login,omitempty"`
	Command     string `json:"command,omitempty"`
	File        string `json:"file_path,omitempty"`
	Content     string `json:"content,omitempty"`
	Path        string `json:"filePath,omitempty"`
	Pattern     string `json:"pattern,omitempty"`
	Description string `json:"description,omitempty"`
	Prompt      string `json:"prompt,omitempty"`
	Subagent    string `json:"subagent_type,omitempty"`
}

// turn is a request, in the terms that all APIs share.
type turn struct {
	key, model, effort, prompt string
	// results has the output of each tool call so far. A request repeats the
	// whole conversation, so the mock needs no sessions.
	results []string
}

// protocol is one vendor's API.
type protocol interface {
	path() string
	read(*http.Request) (turn, error)
	callTool(http.ResponseWriter, turn, toolCall)
	say(http.ResponseWriter, turn, string)
	refuseKey(http.ResponseWriter)
	refuseUntil(http.ResponseWriter, time.Time)
}

// model is a scripted model server on loopback.
type model struct {
	t     *testing.T
	url   string
	stop  func()
	api   protocol
	plays []play

	mu    sync.Mutex
	turns []turn
}

func serve(t *testing.T, api protocol, plays []play) *model {
	m := &model{t: t, api: api, plays: plays}
	routes := http.NewServeMux()
	routes.HandleFunc("POST "+api.path(), m.respond)
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	m.url, m.stop = server.URL, server.Close
	return m
}

func (m *model) respond(w http.ResponseWriter, r *http.Request) {
	asked, err := m.api.read(r)
	if err != nil {
		m.fail(w, "the mock cannot read the request: %v", err)
		return
	}
	m.mu.Lock()
	m.turns = append(m.turns, asked)
	m.mu.Unlock()
	i := slices.IndexFunc(m.plays, func(p play) bool { return strings.Contains(asked.prompt, p.cue) })
	switch {
	case asked.key != goodKey:
		m.api.refuseKey(w)
	case i < 0:
		m.fail(w, "no play fits the prompt:\n%s", asked.prompt)
	case !m.plays[i].limitedUntil.IsZero():
		m.api.refuseUntil(w, m.plays[i].limitedUntil)
	case len(asked.results) < len(m.plays[i].tools):
		m.api.callTool(w, asked, m.plays[i].tools[len(asked.results)])
	case m.plays[i].instead != nil:
		m.plays[i].instead(w, asked)
	default:
		m.api.say(w, asked, m.plays[i].answer)
	}
}

// fail answers with a status that no CLI retries.
func (m *model) fail(w http.ResponseWriter, format string, args ...any) {
	m.t.Errorf(format, args...)
	http.Error(w, "the mock has no answer", http.StatusBadRequest)
}

// last gives the latest request whose prompt has cue.
func (m *model) last(cue string) turn {
	m.t.Helper()
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, asked := range slices.Backward(m.turns) {
		if strings.Contains(asked.prompt, cue) {
			return asked
		}
	}
	m.t.Fatalf("none of the %d requests to the mock has %q in its prompt", len(m.turns), cue)
	return turn{}
}

// content is a string or a list of blocks; all APIs allow either.
type content []contentBlock

type contentBlock struct {
	Type, Text string
	Content    content
}

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*c = content{{}}
		return json.Unmarshal(data, &(*c)[0].Text)
	}
	return json.Unmarshal(data, (*[]contentBlock)(c))
}

func (c content) text() string {
	var all strings.Builder
	for _, block := range c {
		all.WriteString(block.Text + "\n")
	}
	return all.String()
}

// apiError is the body of a refusal in any API.
type apiError struct {
	Type     string `json:"type"`
	Code     string `json:"code,omitempty"`
	Message  string `json:"message"`
	ResetsAt int64  `json:"resets_at,omitempty"`
}

func refuse(w http.ResponseWriter, status int, why apiError) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"type":"error","error":%s}`, encode(why))
}

// send writes a server-sent event. Its data is an object of type and fields.
func send(w http.ResponseWriter, kind, fields string, args ...any) {
	w.Header().Set("Content-Type", "text/event-stream")
	if fields != "" {
		fields = "," + fmt.Sprintf(fields, args...)
	}
	fmt.Fprintf(w, "event: %s\ndata: {\"type\":%s%s}\n\n", kind, encode(kind), fields)
}

func encode[T string | toolInput | apiError](value T) string {
	data, _ := json.Marshal(value) // These types always encode.
	return string(data)
}

func bearer(r *http.Request) string {
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}
