package git

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"continuous-refactoring/internal/text"
)

// Mailbox moves commits as the mail that `git format-patch` writes.
type Mailbox struct {
	git     runner
	objects *Objects
}

// Write writes a commit as `git format-patch` does, whatever the user's
// settings for that are.
func (b Mailbox) Write(w io.Writer, commit string) error {
	_, err := b.git.do(command{stdout: w, args: []string{
		"-c", "format.signOff=false", "-c", "format.useAutoBase=false", "format-patch", "-1", "--stdout", "--binary", "--full-index", "--unified=3",
		"--subject-prefix=PATCH", "--no-numbered", "--no-cover-letter", "--no-attach", "--no-thread", "--no-signature", "--no-notes",
		"--no-renames", "--no-ext-diff", "--no-textconv", "--no-relative", "--src-prefix=a/", "--dst-prefix=b/", commit,
	}})
	return err
}

// Mail is one patch, with its message and author if it has them.
type Mail struct {
	Subject, Body string
	// Author holds the variables that make a commit theirs.
	Author []string
	date   string
	patch  string
}

// Read splits a file into its patches, which are kept in dir.
func (b Mailbox) Read(file, dir string) (mails []Mail, err error) {
	split := []string{"mailsplit", "-b", "-o" + dir}
	if !savedWithCRLF(file) {
		split = append(split, "--keep-cr")
	}
	if _, err := b.git.run(append(split, "--", file)...); err != nil {
		return nil, err
	}
	parts, err := os.ReadDir(dir)
	for _, part := range parts {
		mail, err := b.readPart(filepath.Join(dir, part.Name()))
		if err != nil {
			return nil, err
		}
		mails = append(mails, mail)
	}
	return mails, err
}

// savedWithCRLF tells a patch whose line ends were converted from one to a file that has CRLF.
func savedWithCRLF(file string) bool {
	f, err := os.Open(file)
	if err != nil {
		return false
	}
	defer f.Close()
	first, _ := bufio.NewReader(f).ReadSlice('\n')
	return bytes.HasSuffix(first, []byte("\r\n"))
}

func (b Mailbox) readPart(path string) (Mail, error) {
	source, err := os.Open(path)
	if err != nil {
		return Mail{}, err
	}
	defer source.Close()
	m := Mail{patch: path + ".diff"}
	info, err := b.git.do(command{stdin: source, args: []string{"-c", "mailinfo.quotedCR=nowarn", "mailinfo", "-b", "-u", "--no-scissors", path + ".msg", m.patch}})
	if err != nil {
		return m, err
	}
	variables := map[string]string{"Author": "GIT_AUTHOR_NAME", "Email": "GIT_AUTHOR_EMAIL", "Date": "GIT_AUTHOR_DATE"}
	for _, line := range lines(info) {
		switch key, value, _ := strings.Cut(line, ": "); key {
		case "Subject":
			m.Subject = value
		case "Date":
			m.date = value
			fallthrough
		case "Author", "Email":
			m.Author = append(m.Author, variables[key]+"="+value)
		}
	}
	body, err := os.ReadFile(path + ".msg")
	m.Body = strings.TrimSpace(string(body))
	return m, err
}

// Apply gives the tree of commit with the patch in it, which is commit's own if
// it has that already. It touches no working tree. A patch that does not fit is
// *ConflictError.
func (b Mailbox) Apply(m Mail, commit string) (string, error) {
	tree, err := b.objects.TreeOf(commit)
	if err != nil || b.hasLanded(m, commit) {
		return tree, err
	}
	return withScratchIndex(b.git, func(index Index) (string, error) {
		apply := func(args ...string) error {
			_, err := index.do(command{args: append(append([]string{"apply", "--whitespace=nowarn", "--no-ignore-whitespace"}, args...), m.patch)})
			return err
		}
		// The blobs that the patch names are what it was made from, so a merge can
		// tell exactly what is new in it.
		// They do not tell the old mode of a file, though.
		if !bytes.Contains(m.text(), []byte("\nold mode ")) && apply("--build-fake-ancestor="+index.file+".base") == nil && os.Rename(index.file+".base", index.file) == nil {
			base, baseErr := index.stage(nil)
			if cmp.Or(baseErr, apply("--cached")) == nil {
				theirs, err := index.stage(nil)
				if err != nil {
					return "", err
				}
				return b.objects.Merge(base, commit, theirs)
			}
		}
		if err := index.load(commit); err != nil {
			return "", err
		}
		switch undoes, fits := apply("--cached", "--reverse", "--check") == nil, apply("--cached", "--check") == nil; {
		case undoes && !fits:
			return tree, nil
		case undoes && bytes.Contains(m.text(), []byte("\n@@ ")):
			return "", &ConflictError{Path: "the patch (it fits both as new and as applied already)"}
		}
		var failed *commandError
		if errors.As(apply("--cached"), &failed) {
			return "", &ConflictError{Path: fmt.Sprintf("the patch (%s)", strings.Join(strings.Fields(failed.stderr), " "))}
		}
		return index.stage(nil)
	})
}

// hasLanded finds the patch in the history, for when later commits have changed
// its lines again.
func (b Mailbox) hasLanded(m Mail, commit string) bool {
	if m.date == "" {
		return false
	}
	patchID := func(diff []byte) string {
		out, _ := b.git.do(command{stdin: bytes.NewReader(diff), args: []string{"patch-id", "--stable"}})
		id, _, _ := strings.Cut(out, " ")
		return id
	}
	wanted := patchID(m.text())
	recent, _ := b.git.run("log", "--max-count=5000", "--format=%H %aD", commit, "--")
	for _, line := range lines(recent) {
		for _, renames := range []string{"--no-renames", "--find-renames"} {
			if id, date, _ := strings.Cut(line, " "); date == m.date {
				var landed bytes.Buffer
				b.git.do(command{stdout: &landed, args: []string{"diff-tree", "-r", "--patch", "--binary", "--unified=3", "--no-ext-diff", renames, id}})
				if patchID(landed.Bytes()) == wanted && wanted != "" {
					return true
				}
			}
		}
	}
	return false
}

func (m Mail) text() []byte {
	patch, _ := os.ReadFile(m.patch) // A missing one is empty.
	return patch
}

// Empty reports whether the mail holds no change at all.
func (m Mail) Empty() bool { return len(m.text()) == 0 }

var fileHeader = text.Regexp(`(?m)^(?:diff --git |--- |\+\+\+ |(?:rename|copy) (?:from|to) )"?(?:[ab]/)?([^\s"]+)`)

// Marks gives words such that two patches of one file have one in common.
func (m Mail) Marks() (marks []string) {
	for _, header := range fileHeader().FindAllSubmatch(m.text(), -1) {
		if mark := string(header[1]); mark != "/dev/null" {
			marks = append(marks, mark)
		}
	}
	return marks
}
