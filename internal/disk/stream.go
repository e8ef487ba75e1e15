package disk

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
)

// JSONStream reads a document that is too large to hold, one value at a time.
type JSONStream struct{ decoder *json.Decoder }

// NewJSONStream passes over a byte order mark.
func NewJSONStream(from io.Reader) JSONStream {
	buffered := bufio.NewReaderSize(from, 64<<10)
	if first, _, err := buffered.ReadRune(); err == nil && first != '\ufeff' {
		buffered.UnreadRune()
	}
	return JSONStream{json.NewDecoder(buffered)}
}

// Decode reads the next value.
func (s JSONStream) Decode(into any) error { return s.explain(s.decoder.Decode(into)) }

// Skip passes over the next value.
func (s JSONStream) Skip() error { return s.Decode(new(skipped)) }

type skipped struct{}

func (skipped) UnmarshalJSON([]byte) error { return nil }

// Members has visit read each value of the next object. Keys are in lower case.
func (s JSONStream) Members(visit func(key string) error) error {
	return s.within('{', "an object", func() error {
		key, err := s.decoder.Token()
		if err != nil {
			return s.explain(err)
		}
		return visit(strings.ToLower(fmt.Sprint(key)))
	})
}

// Elements has visit read each value of the next array.
func (s JSONStream) Elements(visit func() error) error { return s.within('[', "a list", visit) }

// SkipList passes over a list without holding it. It gives false for null.
func (s JSONStream) SkipList() (bool, error) {
	if isOpen, err := s.open('[', "a list"); !isOpen {
		return false, err
	}
	return true, s.rest(s.Skip)
}

func (s JSONStream) within(opening json.Delim, what string, next func() error) error {
	if isOpen, err := s.open(opening, what); !isOpen {
		return err
	}
	return s.rest(next)
}

func (s JSONStream) open(opening json.Delim, what string) (bool, error) {
	switch token, err := s.decoder.Token(); {
	case err != nil || token == nil:
		return false, s.explain(err)
	case token != opening:
		return false, fmt.Errorf("expected %s at byte %d", what, s.decoder.InputOffset())
	}
	return true, nil
}

func (s JSONStream) rest(next func() error) error {
	for s.decoder.More() {
		if err := next(); err != nil {
			return err
		}
	}
	_, err := s.decoder.Token()
	return s.explain(err)
}

// End fails if anything follows the document.
func (s JSONStream) End() error {
	if _, err := s.decoder.Token(); !errors.Is(err, io.EOF) {
		return fmt.Errorf("more follows the JSON document at byte %d; give one document", s.decoder.InputOffset())
	}
	return nil
}

func (s JSONStream) explain(err error) error {
	var syntax *json.SyntaxError
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the JSON ends too early")
	case errors.As(err, &syntax):
		return fmt.Errorf("bad JSON, or not UTF-8, after byte %d: %w", s.decoder.InputOffset(), err)
	}
	return explainMismatch(err)
}
