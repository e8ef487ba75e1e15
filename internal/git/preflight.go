package git

import (
	"continuous-refactoring/internal/text"
	"errors"
	"fmt"
	"strings"
)

// CheckCommittable refuses a checkout where a commit could not be made.
func (c *Checkout) CheckCommittable() error {
	if _, err := c.Head(); err != nil {
		return err
	}
	for _, who := range []string{"GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"} {
		if _, err := c.git.run("var", who); err != nil {
			return errors.New("git has no identity to commit with; set one with `git config user.name NAME` and `git config user.email ADDRESS`")
		}
	}
	return nil
}

// Head gives the commit that is checked out.
func (c *Checkout) Head() (string, error) {
	head, err := c.Objects.Resolve("HEAD^{commit}")
	if err == nil && head == "" {
		err = fmt.Errorf("%s has no commit yet; make a first one with `git add -A && git commit`", c.Root)
	}
	return head, err
}

// Branch gives the full name of the current branch, or "" on a detached HEAD.
func (c *Checkout) Branch() (string, error) {
	name, err := c.git.run("symbolic-ref", "--quiet", "HEAD")
	if exitCode(err) == 1 {
		return "", nil
	}
	return name, err
}

// Remote gives the URL of origin, or "".
func (c *Checkout) Remote() string {
	url, _ := c.git.run("config", "--get", "remote.origin.url")
	// CI runners put a token there, and the state directory may go into a cache.
	return credentials().ReplaceAllString(url, "$1")
}

var credentials = text.Regexp(`^(https?://)[^/]*@`)

// CheckVersion gives git's version, such as "2.39.5", and refuses one that is
// too old.
func (c *Checkout) CheckVersion() (string, error) {
	out, err := c.git.run("version")
	version, _, _ := strings.Cut(strings.TrimPrefix(out, "git version "), " ")
	var major, minor int
	if fmt.Sscanf(version, "%d.%d", &major, &minor); err == nil && major*1000+minor < 2030 {
		err = fmt.Errorf("git %s is too old; install 2.30 or later", version)
	}
	return version, err
}
