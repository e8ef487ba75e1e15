// Package manual owns the manual that `help TOPIC` shows. Each Markdown file
// beside this one is a topic, and its first line is its title.
package manual

import (
	"embed"
	"strings"
)

//go:embed *.md
var pages embed.FS

// Topic is one page.
type Topic struct{ Name, Title string }

// Topics lists the pages by name.
func Topics() []Topic {
	files, _ := pages.ReadDir(".")
	var topics []Topic
	for _, file := range files {
		name := strings.TrimSuffix(file.Name(), ".md")
		page, _ := Page(name)
		title, _, _ := strings.Cut(strings.TrimPrefix(page, "# "), "\n")
		topics = append(topics, Topic{name, title})
	}
	return topics
}

// Page gives a topic's text.
func Page(name string) (string, bool) {
	page, err := pages.ReadFile(name + ".md")
	return string(page), err == nil
}
