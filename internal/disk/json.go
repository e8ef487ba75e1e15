package disk

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"
)

// Fields is a JSON object whose values are not decoded yet.
type Fields map[string]json.RawMessage

// Overlay gives the fields of kept with those of value, a struct, written over
// them. It is how fields that this version does not know survive a save.
func Overlay(kept Fields, value any) (Fields, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	merged := Fields{}
	maps.Copy(merged, kept)
	return merged, json.Unmarshal(data, &merged)
}

// Encode lays value out as the Python tool does: sorted keys, two spaces of
// indentation, ASCII only, and a final newline.
func Encode(value any) ([]byte, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	// A round trip through maps sorts the keys.
	var tree any
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&tree); err != nil {
		return nil, err
	}
	var sorted strings.Builder
	encoder := json.NewEncoder(&sorted)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(tree); err != nil {
		return nil, err
	}
	ascii := make([]byte, 0, sorted.Len())
	for _, r := range sorted.String() {
		if r < utf8.RuneSelf {
			ascii = append(ascii, byte(r))
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			ascii = fmt.Appendf(ascii, `\u%04x`, unit)
		}
	}
	return ascii, nil
}

// WriteJSON stores value at path in Encode's layout, readable by its owner only.
func WriteJSON(path string, value any) error {
	data, err := Encode(value)
	if err != nil {
		return err
	}
	return WriteFile(path, data, 0o600)
}

// Decode is json.Unmarshal with errors that a person can act on: where the
// syntax breaks, or which field has the wrong type.
func Decode(source string, into any) error {
	err := json.Unmarshal([]byte(source), into)
	if syntax := (*json.SyntaxError)(nil); errors.As(err, &syntax) {
		before := source[:max(syntax.Offset-1, 0)]
		column := utf8.RuneCountInString(before[strings.LastIndex(before, "\n")+1:]) + 1
		if !strings.Contains(source, "\n") {
			return fmt.Errorf("bad JSON at column %d: %w", column, err)
		}
		return fmt.Errorf("bad JSON at line %d, column %d: %w", strings.Count(before, "\n")+1, column, err)
	}
	return explainMismatch(err)
}

func explainMismatch(err error) error {
	switch mismatch := (*json.UnmarshalTypeError)(nil); {
	case errors.As(err, &mismatch) && mismatch.Field != "":
		return fmt.Errorf("%q must be %s, not a JSON %s", mismatch.Field, describe(mismatch.Type), mismatch.Value)
	case errors.As(err, &mismatch):
		return fmt.Errorf("expected %s, not a JSON %s", describe(mismatch.Type), mismatch.Value)
	}
	return err
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "a list"
	case reflect.Map, reflect.Struct:
		return "an object"
	}
	return "a number"
}

// CheckVersion refuses a stored format that a later release wrote.
func CheckVersion(what string, found, known int) error {
	if found > known {
		return fmt.Errorf("%s has format version %d, and this release reads up to version %d; install a newer continuous-refactoring", what, found, known)
	}
	return nil
}

// Nullable gives nil, which is stored as null, for the zero value.
func Nullable[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// Timestamp spells t as stored files do.
func Timestamp(t time.Time) string { return t.Format("2006-01-02T15:04:05.000-07:00") }

// ParseTimestamp reads the ISO 8601 forms that carry an offset.
func ParseTimestamp(s string) (time.Time, error) {
	spelled := strings.Replace(strings.ToUpper(strings.TrimSpace(s)), " ", "T", 1)
	for _, clock := range []string{"2006-01-02T15:04:05", "2006-01-02T15:04", "2006-01-02T15", "20060102T150405", "20060102T1504"} {
		for _, zone := range []string{"Z07:00", "Z0700", "Z07", "Z07:00:00"} {
			if t, err := time.Parse(clock+zone, spelled); err == nil {
				return t, nil
			}
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a timestamp with an offset, such as 2026-03-04T05:06:07+01:00", s)
}

// Value is the inverse of Nullable.
func Value[T any](nullable *T) (value T) {
	if nullable != nil {
		value = *nullable
	}
	return value
}
