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
func (x Index) Files(dir string) ([]File, error) {
	out, err := x.run("ls-files", "-z", "-t", "--stage", "--", "./"+dir)
	var files []File
	for record := range strings.SplitSeq(out, "\x00") {
		meta, path, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(meta); len(fields) == 4 && fields[0] == "H" && (Entry{Mode: fields[1]}).Regular() {
			files = append(files, File{Path: strings.TrimPrefix(path, dir), ID: fields[2]})
		}
	}
	return files, err
}

// Attributed gives the paths, relative to dir, that have one of the attributes set.
func (x Index) Attributed(dir string, paths []string, attributes ...string) (map[string]bool, error) {
	full := make([]string, len(paths))
	for i, path := range paths {
		full[i] = dir + path
	}
	out, err := x.do(command{stdin: pathList(full), args: append([]string{"check-attr", "-z", "--stdin"}, attributes...)})
	set := map[string]bool{}
	for fields := strings.Split(out, "\x00"); len(fields) >= 3; fields = fields[3:] {
		if fields[2] == "set" || fields[2] == "true" {
			set[strings.TrimPrefix(fields[0], dir)] = true
		}
	}
	return set, err
}

// Ignores reports whether git would ignore a new file at path.
func (x Index) Ignores(path string) bool {
	_, err := x.run("--no-literal-pathspecs", "check-ignore", "--quiet", "--no-index", "./"+path)
	return err == nil
}

// Ignored lists what git ignores, without looking into an ignored directory.
func (x Index) Ignored() ([]string, error) {
	now, err := x.status("all")
	return now.ignored, err
}
