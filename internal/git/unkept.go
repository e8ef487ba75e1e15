package git

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/proc"
	"continuous-refactoring/internal/text"
)

// Aside is files that were moved out of a checkout.
type Aside struct {
	// Paths are the same below Dir as they were below the checkout.
	Paths     []string
	Dir, root string
}

// PutBack returns those whose places are free, and gives the rest.
func (a Aside) PutBack() Aside {
	a.Paths = slices.DeleteFunc(a.Paths, func(file string) bool {
		home := filepath.Join(a.root, file)
		return !disk.Exists(home) && os.MkdirAll(filepath.Dir(home), 0o777) == nil && disk.Move(filepath.Join(a.Dir, file), home) == nil
	})
	if a.Dir != "" {
		removeIfEmpty(a.Dir)
	}
	return a
}

// SetAsideIgnored takes out what the attempt made and git would not keep: ignored
// files, and directories with nothing in them.
func (s *Snapshot) SetAsideIgnored() (Aside, error) { return s.files.setAsideIgnored() }

// SetAsideIgnored is Snapshot's.
func (p *Private) SetAsideIgnored() (Aside, error) { return p.files.setAsideIgnored() }

// notTheAgents matches the caches and dependencies that tools make again, and what a
// person's editor writes meanwhile.
var notTheAgents = text.Regexp(`(^|/)(node_modules|\.?venv|__pycache__|\.[\w.-]*cache|\.gradle|\.[tn]ox|\.hypothesis|\.next|\.turbo|\.yarn|\.idea|\.vscode|\.claude|\.codex|\.opencode|[^/]*\.egg-info|\.DS_Store|\.coverage)(/|$)|\.(sw[a-p]|log|pyc|tsbuildinfo)$|~$`)

func (f *workingFiles) isMadeByTools(file string) bool {
	has := func(name string) bool { return disk.Exists(f.index.path(path.Join(file, name))) }
	return notTheAgents().MatchString(file) || has("pyvenv.cfg") || has("CACHEDIR.TAG") || path.Base(file) == "target" && (has("../pom.xml") || has("../build.sbt"))
}

func (f *workingFiles) setAsideIgnored() (a Aside, err error) {
	a.root = f.index.path("")
	appeared := slices.DeleteFunc(slices.Clone(f.ignoredNow), f.wasIgnored)
	for dir, before := range f.inIgnoredDirs {
		now, _ := f.listIgnoredDir(dir)
		appeared = append(appeared, slices.DeleteFunc(now, func(file string) bool { return before[file] })...)
	}
	slices.Sort(appeared)
	for _, file := range appeared {
		file = path.Clean(file)
		if f.isMadeByTools(file) || !disk.Exists(f.index.path(file)) {
			continue
		}
		if a.Dir == "" {
			if a.Dir, err = f.keepDir(); err != nil {
				return a, err
			}
		}
		to := filepath.Join(a.Dir, file)
		if err = os.MkdirAll(filepath.Dir(to), 0o700); err == nil {
			err = disk.Move(f.index.path(file), to)
		}
		if err != nil {
			return a.PutBack(), err
		}
		a.Paths = append(a.Paths, file)
	}
	f.removeEmptyDirs()
	return a, nil
}

// noteIgnoredDirs lists the small ones, so that a new file in them can be told.
func (f *workingFiles) noteIgnoredDirs() {
	f.inIgnoredDirs = map[string]map[string]bool{}
	for _, dir := range f.ignored {
		if !strings.HasSuffix(dir, "/") || f.isMadeByTools(path.Clean(dir)) {
			continue
		}
		if files, whole := f.listIgnoredDir(dir); whole {
			f.inIgnoredDirs[dir] = map[string]bool{}
			for _, file := range files {
				f.inIgnoredDirs[dir][file] = true
			}
		}
	}
}

func (f *workingFiles) listIgnoredDir(dir string) (files []string, whole bool) {
	const most = 2000
	fs.WalkDir(os.DirFS(f.index.path("")), path.Clean(dir), func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (f.index.overlooked[file] || entry.Name() == ".git" || notTheAgents().MatchString(file)) {
			return fs.SkipDir
		} else if files = append(files, file); len(files) > most {
			return fs.SkipAll
		}
		return nil
	})
	return files, len(files) <= most
}

// removeEmptyDirs removes those that the attempt made or emptied.
func (f *workingFiles) removeEmptyDirs() {
	isNew := func(dir string) bool {
		info, err := os.Lstat(f.index.path(dir))
		return err == nil && info.IsDir() && !info.ModTime().Before(f.began)
	}
	for _, dir := range f.dirsWrittenTo() {
		if !isNew(dir) {
			continue
		}
		entries, _ := os.ReadDir(f.index.path(dir))
		for _, entry := range entries {
			// The directory of a submodule that is not checked out is empty too.
			if inner := path.Join(dir, entry.Name()); entry.IsDir() && entry.Name() != ".git" && isNew(inner) && !f.wasIgnored(inner+"/") && !f.isSubmodule(inner) {
				removeIfEmpty(f.index.path(inner))
			}
		}
		for len(entries) == 0 && dir != "." && os.Remove(f.index.path(dir)) == nil {
			dir = path.Dir(dir)
		}
	}
}

// dirsWrittenTo gives the tracked directories, but those that are known to be as before the attempt.
func (f *workingFiles) dirsWrittenTo() []string {
	if f.survey == nil {
		return append(slices.Collect(maps.Keys(f.dirs)), ".")
	}
	return slices.DeleteFunc(f.survey.dirsChangedSince(f.began), func(dir string) bool { return dir != "." && !f.dirs[dir] })
}

func (f *workingFiles) isSubmodule(dir string) bool {
	modules, _ := os.ReadFile(f.index.path(".gitmodules"))
	return strings.Contains(string(modules), dir)
}

// removeIfEmpty removes a directory that holds nothing but directories.
func removeIfEmpty(dir string) bool {
	entries, _ := os.ReadDir(dir)
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !e.IsDir() }) {
		return false
	}
	for _, entry := range entries {
		if !removeIfEmpty(filepath.Join(dir, entry.Name())) {
			return false
		}
	}
	return os.Remove(dir) == nil
}

// outdateCaches keeps tools from taking rewritten files for the old ones: make and
// cargo go by the time, and Python by the second and the size.
func (f *workingFiles) outdateCaches(paths []string) {
	prefix, hasBytecode := proc.Env(f.index.git.env).Get("PYTHONPYCACHEPREFIX"), f.hasBytecode()
	for _, file := range paths {
		whole := f.index.path(file)
		if info, err := os.Lstat(whole); err == nil && info.Mode().IsRegular() && info.ModTime().Before(f.began) && !f.crash.happened() {
			os.Chtimes(whole, time.Time{}, time.Now())
		}
		name, isPython := strings.CutSuffix(path.Base(file), ".py")
		if !isPython || !hasBytecode {
			continue
		}
		cache := filepath.Join(filepath.Dir(whole), "__pycache__")
		if prefix != "" {
			cache = filepath.Join(prefix, filepath.Dir(whole))
		}
		entries, _ := os.ReadDir(cache)
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), name+".") && strings.HasSuffix(entry.Name(), ".pyc") {
				os.Remove(filepath.Join(cache, entry.Name()))
			}
		}
	}
}

// hasBytecode reports whether Python has a cache that git does not look after.
func (f *workingFiles) hasBytecode() bool {
	return proc.Env(f.index.git.env).Get("PYTHONPYCACHEPREFIX") != "" ||
		slices.ContainsFunc(f.ignoredNow, func(file string) bool { return strings.Contains(file, "__pycache__/") })
}
