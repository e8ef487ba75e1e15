package state

import (
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"

	"continuous-refactoring/internal/disk"
)

const (
	tasteVersion = 1
	tasteLimit   = 512 << 10
	// pythonDefault is the SHA-256 of the default taste of the Python tool (1.0.1).
	pythonDefault = "6c9d133589e9b2bedc9a2a2a50158379d30f7b3f1f48c4987247eb2f44a1bfdb"
)

//go:embed default-taste.md
var defaultTaste string

// Taste is the owners' preferences, which every prompt carries.
type Taste struct {
	// Path is "" for the built-in taste.
	Path string
	Text string
}

// LoadTaste gives the first of paths that someone has written, else the first
// that exists, else the built-in taste. An untouched default therefore hides
// nothing behind it. With an error, the taste is still the next best.
func LoadTaste(paths ...string) (Taste, error) {
	best := Taste{Text: defaultTaste}
	var unreadable error
	for _, path := range paths {
		content, err := disk.ReadText(path, tasteLimit)
		switch taste := (Taste{Path: path, Text: content}); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			unreadable = errors.Join(unreadable, err)
		case taste.Customised():
			return taste, unreadable
		case best.Path == "":
			best = taste
		}
	}
	return best, unreadable
}

// Customised reports whether the text is other than a default one.
func (t Taste) Customised() bool {
	return t.Text != defaultTaste && fmt.Sprintf("%x", sha256.Sum256([]byte(t.Text))) != pythonDefault
}

// Version gives the number in the header, or 0 if there is none.
func (t Taste) Version() int {
	header, _, _ := strings.Cut(strings.TrimSpace(t.Text), "\n")
	name, number, _ := strings.Cut(header, ":")
	if !strings.EqualFold(strings.TrimSpace(name), "taste-scoping-version") {
		return 0
	}
	version, _ := strconv.Atoi(strings.TrimSpace(number))
	return version
}

// Current reports whether the taste has the header that this release writes.
func (t Taste) Current() bool { return t.Version() == tasteVersion }

// GlobalTaste is the path of the taste for all of a user's projects.
func (h Home) GlobalTaste() string { return h.path("global", "taste.md") }

// Taste is the path of the project's own taste.
func (p *Project) Taste() string {
	if p.TastePath != "" {
		return filepath.Join(p.Path, p.TastePath)
	}
	return filepath.Join(p.Dir(), "taste.md")
}
