// Package secret owns the values that must stay out of a commit: those of the
// environment, and those in files that git ignores.
package secret

import (
	"crypto/sha256"
	"os"
	"path/filepath"
	"strings"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/text"
)

// Secret is a value, and where it is from.
type Secret struct{ Value, From string }

// Set is a project's. The zero value has none.
type Set struct {
	all []Secret
	// files has a hash of each file that holds any.
	files map[[sha256.Size]byte]bool
}

const (
	// Shorter values turn up by chance.
	shortest = 8
	// Larger files, and fuller directories, are data or build products.
	largestFile, mostInDirectory = 64 << 10, 100
)

var (
	assignment    = text.Regexp(`(?m)([A-Za-z_][\w.-]*)["']?[ \t]*[=:][ \t]*(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"',;{(\[$][^\s,;]*))`)
	passwordInURL = text.Regexp(`://[^/\s:@]*:([^/\s@$]+)@`)
	keyLine       = text.Regexp(`(?m)^[\w+/=.-]{20,}$`)
	keyFile       = text.Regexp(`(?i)secret|token|passw|credential|key|\.pem$|^id_`)
	wordBreak     = text.Regexp(`([a-z])([A-Z])|[.-]`)
)

// Find reads the environment, and the ignored paths below root.
func Find(env []string, root string, ignored []string) Set {
	s := Set{files: map[[sha256.Size]byte]bool{}}
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		s.addAll(passwordInURL().FindAllStringSubmatch(value, -1), "$"+name)
		for line := range strings.Lines(value) {
			if text.IsSecretName(name) {
				s.add(line, "$"+name)
			}
		}
	}
	for _, path := range ignored {
		budget := mostInDirectory
		s.addPath(root, filepath.Clean(path), &budget)
	}
	return s
}

var dependencies = text.Regexp(`^(node_modules|\.?venv|vendor|target|__pycache__|\..*cache)$`)

func (s *Set) addPath(root, path string, budget *int) {
	s.addFile(root, path)
	entries, _ := os.ReadDir(filepath.Join(root, path))
	if *budget -= len(entries); *budget >= 0 && !dependencies().MatchString(filepath.Base(path)) {
		for _, entry := range entries {
			s.addPath(root, filepath.Join(path, entry.Name()), budget)
		}
	}
}

func (s *Set) addFile(root, path string) {
	if info, err := os.Stat(filepath.Join(root, path)); err != nil || !info.Mode().IsRegular() || info.Size() > largestFile {
		return
	}
	content, _ := disk.ReadText(filepath.Join(root, path), largestFile)
	known, from := len(s.all), "the ignored "+path
	for _, m := range assignment().FindAllStringSubmatch(content, -1) {
		if text.IsSecretName(wordBreak().ReplaceAllString(m[1], "${1}_$2")) && (m[4] == "" || !isCode().MatchString(path)) {
			s.add(m[2]+m[3]+m[4], from)
		}
	}
	s.addAll(passwordInURL().FindAllStringSubmatch(content, -1), from)
	if keyFile().MatchString(filepath.Base(path)) || strings.Contains(content, "PRIVATE KEY-----") {
		s.addAll(keyLine().FindAllStringSubmatch(content, -1), from)
	}
	if len(s.all) > known || strings.Contains(filepath.Base(path), ".env") && strings.TrimSpace(content) != "" {
		s.files[sha256.Sum256([]byte(content))] = true
	}
}

// In code, what is not quoted is a name.
var isCode = text.Regexp(`\.(py|rb|go|[cm]?[jt]sx?)$`)

func (s *Set) addAll(matches [][]string, from string) {
	for _, m := range matches {
		s.add(m[len(m)-1], from)
	}
}

func (s *Set) add(value, from string) {
	if value = strings.TrimSpace(value); len(value) >= shortest && !strings.HasPrefix(value, "-----") {
		s.all = append(s.all, Secret{value, from})
	}
}

// In gives those that content has.
func (s Set) In(content string) (found []Secret) {
	for _, secret := range s.all {
		if strings.Contains(content, secret.Value) {
			found = append(found, secret)
		}
	}
	return found
}

// IsCopy reports whether content is that of a file of secrets.
func (s Set) IsCopy(content string) bool {
	return s.files[sha256.Sum256([]byte(text.Normalize(content)))]
}
