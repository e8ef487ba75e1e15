package loop

import (
	"encoding/json"
	"sync"
	"time"

	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/git"
	"continuous-refactoring/internal/text"
)

// Event is one thing that happened in a run.
type Event struct {
	// Name is the event's name in events.jsonl, such as "committed".
	Name string
	// Message is for a person, and may be empty. Warning says that they should see it.
	Message string
	Warning bool
	// JSON is the event as a line of events.jsonl, with all its fields.
	JSON []byte
}

// forward gives a sink that passes stored events on to a caller, one at a time.
func forward(c Config) event.Sink {
	var turn sync.Mutex
	masker := text.NewMasker(git.CleanEnv(c.Env))
	return event.SinkFunc(func(e event.Event) {
		if !e.Stored() {
			return
		}
		e.Time, e.Message = time.Now(), masker.Mask(text.Printable(e.Message))
		line, _ := json.Marshal(e) // It holds nothing that cannot be encoded.
		turn.Lock()
		defer turn.Unlock()
		c.OnEvent(Event{Name: string(e.Name), Message: e.Message, Warning: e.Level == event.Warn, JSON: []byte(masker.Mask(string(line)))})
	})
}
