//go:build go1.21

package godriver

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"reflect"
	"strings"
	"testing/iotest"
	"time"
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

// These make the arguments that many functions take.
func init() {
	Maker("strings.NewReader", strings.NewReader)
	Maker("bytes.NewBufferString", bytes.NewBufferString)
	Maker("byteByByteReader", func(s string) io.Reader { return iotest.OneByteReader(strings.NewReader(s)) })
	Maker("readerWithEarlyEOF", func(s string) io.Reader { return iotest.DataErrReader(strings.NewReader(s)) })
	Maker("readerThatFailsAfter", func(s string) io.Reader { return io.MultiReader(strings.NewReader(s), iotest.ErrReader(errBroken)) })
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
	for _, known := range []struct {
		name    string
		pointer *error
	}{{"io.EOF", &io.EOF}, {"io.ErrUnexpectedEOF", &io.ErrUnexpectedEOF}, {"fs.ErrNotExist", &fs.ErrNotExist}, {"context.Canceled", &context.Canceled}, {"errBroken", &errBroken}} {
		named = append(named, namedValue{"get", known.name, false, true, reflect.ValueOf(known.pointer)})
	}
}
