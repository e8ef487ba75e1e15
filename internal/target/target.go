// Package target owns the choice of work: finding, ranking and widening the
// files that an agent is pointed at.
package target

import (
	"fmt"
	"slices"
	"strings"

	"continuous-refactoring/agent"
	"continuous-refactoring/internal/disk"
)

// Target is one piece of work.
type Target struct {
	Description string
	// Files are relative to the project's directory.
	Files []string
	// Scope, Model and Effort override the run's own if not empty.
	Scope, Model string
	Effort       agent.Effort
	Provenance   Provenance
	// Findings are a linter's.
	Findings []string

	// version names the content of a file that was found by searching.
	version string
	// score is its rank, and turn its place in a draw.
	score, turn float64
	// turnedDown says that our last change to this very content is not in the tree.
	turnedDown bool
}

// Provenance says where a target came from.
type Provenance string

const (
	FromList       Provenance = "targets"
	FromSARIF      Provenance = "sarif"
	FromFinder     Provenance = "find"
	FromRanking    Provenance = "hotspot"
	FromGlobs      Provenance = "globs"
	FromExtensions Provenance = "extensions"
	FromPaths      Provenance = "paths"
	FromRandom     Provenance = "random"
	Fallback       Provenance = "fallback"
)

// Overlaps reports whether work on t could touch the files of other. A target
// without files could touch any.
func (t Target) Overlaps(other Target) bool {
	if len(t.Files) == 0 || len(other.Files) == 0 {
		return true
	}
	return slices.ContainsFunc(t.Files, func(a string) bool {
		return slices.ContainsFunc(other.Files, func(b string) bool {
			return a == b || a == "." || b == "." || strings.HasPrefix(a, b+"/") || strings.HasPrefix(b, a+"/")
		})
	})
}

// ResolvePaths gives paths relative to root. Each is looked for from the
// directories in bases, in order; one that is outside root or missing is refused.
func ResolvePaths(root string, bases, paths []string) ([]string, error) {
	var resolved []string
	for _, path := range paths {
		found := disk.From(bases[0], path)
		if i := slices.IndexFunc(bases, func(base string) bool { return disk.Exists(disk.From(base, path)) }); i >= 0 {
			found = disk.From(bases[i], path)
		}
		real, err := disk.Resolve(found)
		if err != nil {
			return nil, fmt.Errorf("--paths: %w", err)
		}
		relative, inside := disk.Within(root, real)
		switch {
		case !inside:
			return nil, fmt.Errorf("--paths: %s is outside the repository %s; name files inside it", path, root)
		case !disk.Exists(real):
			return nil, fmt.Errorf("--paths: %s does not exist in %s; check its spelling, and separate paths with ':'", path, root)
		case !slices.Contains(resolved, relative):
			resolved = append(resolved, relative)
		}
	}
	return resolved, nil
}

// extensionGlobs reads "py", ".py", "*.py" and "PY" alike.
func extensionGlobs(extensions []string) []string {
	var globs []string
	for _, extension := range extensions {
		if bare := strings.TrimLeft(strings.TrimPrefix(extension, "*."), "."); strings.ContainsAny(bare, "*/") {
			globs = append(globs, extension)
		} else {
			globs = append(globs, "**/*."+bare, "**/*."+strings.ToLower(bare), "**/*."+strings.ToUpper(bare))
		}
	}
	return globs
}
