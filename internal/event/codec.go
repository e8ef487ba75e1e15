package event

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"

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

// Read calls visit with each event of a stored stream until it returns false.
// An event that this release does not know has no Detail. Lines that are no
// event are skipped and counted, except a last one that a crash or a write in
// progress has cut. The stream is called what in errors.
func Read(what string, from io.Reader, visit func(Event) bool) (damaged int, err error) {
	lines := bufio.NewReader(from)
	for {
		line, err := lines.ReadBytes('\n')
		last := errors.Is(err, io.EOF)
		if err != nil && !last {
			return damaged, err
		}
		// The version is read by itself, since a later one may change any other field.
		var stream struct {
			Version int `json:"schema_version"`
		}
		if bytes.Contains(line, []byte(`"schema_version"`)) && json.Unmarshal(line, &stream) == nil {
			if err := disk.CheckVersion(what, stream.Version, SchemaVersion); err != nil {
				return damaged, err
			}
		}
		e, err := decode(line)
		if err == nil && !visit(e) || last {
			return damaged, nil
		}
		if err != nil {
			damaged++
		}
	}
}

func decode(line []byte) (Event, error) {
	var h header
	if err := json.Unmarshal(line, &h); err != nil {
		return Event{}, err
	}
	at, err := disk.ParseTimestamp(h.Time)
	e := Event{Name: h.Name, Level: h.Level, Message: h.Message, Time: at, Worker: h.Worker}
	if detail := decoders[h.Name]; detail != nil && err == nil {
		e.Detail, err = detail(line)
	}
	return e, err
}

func decodeAs[D Detail](line []byte) (Detail, error) {
	var d D
	err := json.Unmarshal(line, &d)
	return d, err
}

var decoders = map[Name]func([]byte) (Detail, error){
	RunStarted: decodeAs[Run], RunFinished: decodeAs[End],
	EffortConfigured: decodeAs[EffortBudget], EffortResolved: decodeAs[Action], EffortDeferred: decodeAs[Deferral],
	WorkPlanned: decodeAs[Plan], AttemptsExhausted: decodeAs[Call], ActionFinished: decodeAs[Call],
	CallStarted: decodeAs[CallStart], CallFinished: decodeAs[CallEnd], ProbeStarted: decodeAs[CallStart], ProbeFinished: decodeAs[CallEnd],
	Unchanged: decodeAs[Nothing], PassedOver: decodeAs[Nothing], Notice: decodeAs[Concern], Flaked: decodeAs[Flakes],
	Committed: decodeAs[Commit], Rejected: decodeAs[Rejection], SetAside: decodeAs[Saved],
	SnapshotWritten: decodeAs[Snapshot], StepSnapshotWritten: decodeAs[Snapshot],
	Waiting: decodeAs[Wait], SleepBetweenActions: decodeAs[Sleep], SleepBetweenTicks: decodeAs[Sleep],
	FocusRetry: decodeAs[Retried], MigrationStanding: decodeAs[Standing], SitesCounted: decodeAs[Sites],
}
