package git

import "strings"

// settings are those of the user's that the driver must know.
type settings struct {
	name, email, objectFormat string
	signs, hooksInConfig      bool
	// converts says that a rule from outside the repository may change a file on its way in.
	converts bool
}

func (c *Checkout) readSettings() (s settings, err error) {
	all, err := c.git.run("config", "--list", "-z")
	for _, entry := range records(all) {
		switch key, value, _ := strings.Cut(entry, "\n"); {
		case key == "user.name":
			s.name = value
		case key == "user.email":
			s.email = value
		case key == "extensions.objectformat":
			s.objectFormat = value
		case key == "commit.gpgsign":
			s.signs = c.History.signs()
		case strings.HasPrefix(key, "hook.") && strings.HasSuffix(key, ".command"):
			s.hooksInConfig = true
		case key == "core.autocrlf", key == "core.attributesfile", strings.HasPrefix(key, "filter.") && !strings.HasPrefix(key, "filter.lfs."):
			s.converts = true
		}
	}
	return s, err
}
