package event

import (
	"encoding/json"

	"continuous-refactoring/internal/disk"
)

// SchemaVersion is the version of the stored stream, given in its first event.
const SchemaVersion = 1

type header struct {
	Name    Name   `json:"event"`
	Level   Level  `json:"level"`
	Message string `json:"message"`
	Time    string `json:"timestamp"`
	Worker  int    `json:"worker,omitempty"`
}

// Stored reports whether the event belongs in the logs, and not only on screen.
func (e Event) Stored() bool { return e.Name != Activity && e.Name != OutputLine }

// MarshalJSON gives one flat object with sorted keys.
func (e Event) MarshalJSON() ([]byte, error) {
	fields, err := disk.Overlay(nil, header{e.Name, e.Level, e.Message, disk.Timestamp(e.Time), e.Worker})
	if err == nil && e.Detail != nil {
		fields, err = disk.Overlay(fields, e.Detail)
	}
	if err != nil {
		return nil, err
	}
	return json.Marshal(fields)
}
