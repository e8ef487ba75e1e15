package git

import "strings"

// File is a tracked file.
type File struct {
	// Path is relative to the directory that was listed.
	Path string
	// ID names its content in the index.
	ID string
}

// Files lists the regular files that are tracked under dir and checked out.
// dir is "" or ends in a slash.
func (c *Checkout) Files(dir string) ([]File, error) {
	out, err := c.run("ls-files", "-z", "-t", "--stage", "--", "./"+dir)
	var files []File
	for record := range strings.SplitSeq(out, "\x00") {
		meta, path, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(meta); len(fields) == 4 && fields[0] == "H" && (Entry{Mode: fields[1]}).Regular() {
			files = append(files, File{Path: strings.TrimPrefix(path, dir), ID: fields[2]})
		}
	}
	return files, err
}
