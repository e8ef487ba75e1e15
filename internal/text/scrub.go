package text

import (
	"cmp"
	"slices"
	"strings"
)

var tempPath = Regexp(`(^|[\s"'=(:])/tmp/\S+`)

// HidePaths replaces the checkout's path with <repo> and paths under /tmp with
// <tmp>, since neither means anything on another machine.
func HidePaths(s, root string) string {
	if len(root) > 1 {
		s = strings.ReplaceAll(s, root, "<repo>")
	}
	if !strings.Contains(s, "/tmp/") {
		return s
	}
	return tempPath().ReplaceAllString(s, "$1<tmp>")
}

var secretName = Regexp(`(?i)(^|_)(KEY|APIKEY|TOKEN|SECRET|PASSWORD|PASSWD|PASS|PASSPHRASE|CREDENTIALS?|PAT|AUTH)$|SECRET|PASSWORD|_TOKEN_|API_KEY`)

// IsSecretName reports whether a variable's name suggests that its value is a secret.
func IsSecretName(name string) bool { return secretName().MatchString(name) }

// Shorter values, such as "true", would mask ordinary words.
const shortestSecret = 6

// Masker hides the values of secret-looking environment variables. The zero
// value hides nothing.
type Masker struct{ secrets []string }

// NewMasker finds the secrets in env, a list of NAME=value.
func NewMasker(env []string) Masker {
	var m Masker
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		if len(value) < shortestSecret || !IsSecretName(name) {
			continue
		}
		// Logs are masked line by line, so a multi-line key must be too.
		for line := range strings.Lines(value) {
			if line = strings.TrimSpace(line); len(line) >= shortestSecret {
				m.secrets = append(m.secrets, line)
			}
		}
	}
	slices.SortFunc(m.secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return m
}

// Mask gives s with each secret replaced by ***.
func (m Masker) Mask(s string) string {
	for _, secret := range m.secrets {
		s = strings.ReplaceAll(s, secret, "***")
	}
	return s
}

var (
	lineCommand   = Regexp(`(?m)^(\s*):(:)`)
	inlineCommand = Regexp(`##(\w*)\[`)
)

// ForLog is Printable, and breaks up what a CI runner would read as a command.
func ForLog(s string) string {
	s = Printable(s)
	if strings.Contains(s, "::") {
		s = lineCommand().ReplaceAllString(s, "$1: $2")
	}
	if strings.Contains(s, "##") {
		s = inlineCommand().ReplaceAllString(s, "# #$1[")
	}
	return s
}

// JSONForLog is ForLog for a JSON document, whose values it leaves the same.
func JSONForLog(s string) string { return inlineCommand().ReplaceAllString(s, `#\u0023$1[`) }
