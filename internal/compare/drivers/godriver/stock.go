//go:build go1.21

package godriver

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"reflect"
	"strings"
	"sync"
	"testing/iotest"
	"time"
	_ "time/tzdata" // The calls cannot read the system's.
)

var errBroken = errors.New("broken")

// shortWriter fails once it has taken its fill.
type shortWriter struct {
	room  int
	taken strings.Builder
}

func (w *shortWriter) Write(p []byte) (int, error) {
	n := min(len(p), w.room-w.taken.Len())
	if w.taken.Write(p[:n]); n < len(p) {
		return n, errBroken
	}
	return n, nil
}

func (w *shortWriter) String() string { return w.taken.String() }

func failing(s string, err error) io.Reader {
	return io.MultiReader(strings.NewReader(s), iotest.ErrReader(err))
}

// stumblingReader fails once, and then goes on with the rest.
type stumblingReader struct {
	part   *strings.Reader
	rest   string
	failed bool
}

func (r *stumblingReader) Read(p []byte) (int, error) {
	if r.part.Len() > 0 || r.failed {
		return r.part.Read(p)
	}
	r.part, r.failed = strings.NewReader(r.rest), true
	return 0, errBroken
}

// stumblingWriter cuts its first write short, and takes the others.
type stumblingWriter struct {
	failed bool
	taken  strings.Builder
}

func (w *stumblingWriter) Write(p []byte) (int, error) {
	if w.failed {
		return w.taken.Write(p)
	}
	w.failed = true
	w.taken.Write(p[:len(p)/2])
	return len(p) / 2, errBroken
}

func (w *stumblingWriter) String() string { return w.taken.String() }

// Stringer panics if it is empty, as one does that is not ready for use.
type Stringer string

func (s Stringer) String() string {
	if s == "" {
		panic("not ready")
	}
	return "<" + string(s) + ">"
}

// TextMarshaler fails if it is empty.
type TextMarshaler string

func (m TextMarshaler) MarshalText() ([]byte, error) {
	if m == "" {
		return nil, errBroken
	}
	return []byte("<" + m + ">"), nil
}

// These show which of their methods a type switch asks for first.
type (
	ErrorAndStringer     string
	ErrorAndMarshaler    string
	StringerAndMarshaler string
)

func (e ErrorAndStringer) Error() string  { return "error " + string(e) }
func (e ErrorAndStringer) String() string { return "string " + string(e) }

func (e ErrorAndMarshaler) Error() string                { return "error " + string(e) }
func (e ErrorAndMarshaler) MarshalText() ([]byte, error) { return []byte("text " + e), nil }

func (s *StringerAndMarshaler) String() string               { return "string " + string(*s) }
func (s *StringerAndMarshaler) MarshalText() ([]byte, error) { return []byte("text " + *s), nil }
func (s *StringerAndMarshaler) MarshalJSON() ([]byte, error) { return json.Marshal("JSON " + *s) }

// These stand for a caller's own types.
type (
	Record struct {
		Name  string
		Count int
		Tags  []string
		Next  *Record
	}
	Name    string
	Records []Record
	Table   map[string]any

	// A path that is built by appending first has room to spare at the depth of Core's fields.
	Outer  struct{ Middle }
	Middle struct{ Inner }
	Inner  struct{ Core }
	Core   struct{ X, Y int }
)

// boxed has a value of each type that is passed for `any`, besides those of JSON.
var boxed = []any{int8(0), int32(0), int64(0), uint(0), uint8(0), uint64(0), float32(0), time.Duration(0), Name(""), Stringer(""), TextMarshaler(""), ErrorAndStringer(""),
	ErrorAndMarshaler(""), new(StringerAndMarshaler), new(Stringer), new(int), new(string), []int{}, []string{}, [2]int{}, []*int{}, []*Record{},
	map[string]string{}, map[string]int{}, map[int]string{}, []map[string]any{}, map[any]any{}, Record{}, &Record{}, new(*Record), Records{}, Outer{}, Table{}, json.Number("")}

var santiago = sync.OnceValue(func() *time.Location {
	zone, _ := time.LoadLocation("America/Santiago")
	return zone
})

// These make the arguments that many functions take.
func init() {
	Maker("strings.NewReader", strings.NewReader)
	Maker("bytes.NewBufferString", bytes.NewBufferString)
	Maker("byteByByteReader", func(s string) io.Reader { return iotest.OneByteReader(strings.NewReader(s)) })
	Maker("readerWithEarlyEOF", func(s string) io.Reader { return iotest.DataErrReader(strings.NewReader(s)) })
	Maker("readerThatFailsAfter", func(s string) io.Reader { return failing(s, errBroken) })
	Maker("readerThatFailsWithTheLastOf", func(s string) io.Reader { return iotest.DataErrReader(failing(s, errBroken)) })
	Maker("readerThatIsCutShortAfter", func(s string) io.Reader { return failing(s, io.ErrUnexpectedEOF) })
	Maker("readerWithAWrappedEOF", func(s string) io.Reader { return failing(s, fmt.Errorf("wrapped: %w", io.EOF)) })
	Maker("readerThatFailsOnceHalfwayThrough", func(s string) io.Reader {
		return &stumblingReader{strings.NewReader(s[:len(s)/2]), s[len(s)/2:], false}
	})
	Maker("writerThatFailsAtOnce", func() *shortWriter { return &shortWriter{} })
	Maker("writerThatFailsOnce", func() *stumblingWriter { return &stumblingWriter{} })
	Maker("wrappedError", func(err error) error { return fmt.Errorf("wrapped: %w", err) })
	Maker("wrappedErrors", func(a, b error) error { return fmt.Errorf("wrapped: %w, %w", a, b) })
	Maker("zeroTime", func() time.Time { return time.Time{} })
	Maker("writerThatFailsAfter", func(room uint8) *shortWriter { return &shortWriter{room: int(room)} })
	Maker("io.NopCloser", io.NopCloser)
	Maker("errors.New", errors.New)
	Maker("errors.Join", func(err error) error { return errors.Join(err) })
	Maker("context.Background", context.Background)
	Maker("cancelledContext", func() context.Context {
		ctx, cancel := context.WithCancel(context.Background())
		cancel()
		return ctx
	})
	Maker("time.Unix", func(seconds int64, nanoseconds int32) time.Time { return time.Unix(seconds, int64(nanoseconds)) })
	Maker("timeInZone", func(seconds int32, hoursEast int8) time.Time {
		return time.Unix(int64(seconds), 0).In(time.FixedZone("", int(hoursEast)%13*3600))
	})
	Maker("time.Time.UTC", time.Time.UTC)
	Maker("time.Time.Local", time.Time.Local)
	Maker("time.Time.Add", time.Time.Add)
	Maker("zoneOfSantiago", santiago)
	Maker("timeAfterClocksWentForwardInSantiago", func(halfHours int8) time.Time {
		return time.Date(2023, 9, 3, 4, 30*int(halfHours), 0, 0, time.UTC).In(santiago())
	})
	for _, known := range []struct {
		name    string
		pointer *error
	}{{"io.EOF", &io.EOF}, {"io.ErrUnexpectedEOF", &io.ErrUnexpectedEOF}, {"fs.ErrNotExist", &fs.ErrNotExist}, {"context.Canceled", &context.Canceled}, {"errBroken", &errBroken}} {
		named = append(named, namedValue{"get", known.name, false, true, reflect.ValueOf(known.pointer)})
	}
}
