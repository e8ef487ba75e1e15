package git

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"continuous-refactoring/internal/disk"
)

// Whatever is done to the files, a capture must hold what git finds in them.
func TestACaptureAgreesWithGitAfterAnyEdits(t *testing.T) {
	r, c := open(t)
	defer c.Objects.KeepWarm()()
	r.Commit("mkdir -p d/e out; echo 0 | tee d/a d/b d/e/a out/kept; git add out; printf 'out/\\ncache/\\n*.log\\n' >.gitignore; mkdir cache empty; echo 0 >cache/a; echo 'b text' >d/.gitattributes")
	snapshot, random := must(c.Snapshot()), rand.New(rand.NewPCG(7, 7))
	pick := func(names ...string) string { return r.Path(names[random.IntN(len(names))]) }
	tracked := func() string { return pick("a.txt", "d/a", "d/b", "d/e/a", "out/kept") }
	write := func(file string) {
		os.MkdirAll(filepath.Dir(file), 0o777)
		os.WriteFile(file, fmt.Appendf(nil, []string{"%d\n", "%d\r\n"}[random.IntN(2)], random.IntN(40)), 0o666)
	}
	usual := []func(){
		func() {},
		func() { write(tracked()) },
		func() { write(tracked()); write(tracked()); write(tracked()) },
		func() { write(r.Path("d/temporary")); os.Rename(r.Path("d/temporary"), tracked()) },
		func() { write(r.Path("cache/a")) },
	}
	rare := []func(){
		func() { write(pick("new", "empty/new", "d/f/new", "d/a.log", "out/new")) },
		func() { os.RemoveAll(pick("d/a", "d/e", "new", "d/f")) },
		func() { os.Chmod(tracked(), os.FileMode(0o644|random.IntN(2)*0o111)) },
		func() { file := tracked(); write(file); os.Chmod(file, 0o755) },
		func() { os.Remove(r.Path("d/b")); os.Symlink("a", r.Path("d/b")) },
		func() { os.RemoveAll(r.Path("d/e")); write(r.Path("d/e/a")) },
		func() { os.Remove(snapshot.files.index.file); write(r.Path("a.txt")) },
	}
	spared := 0
	for step := range 120 {
		edits := usual
		if step%5 == 4 {
			edits = rare
		}
		edits[random.IntN(len(edits))]()
		before := snapshot.files.survey
		got := must(snapshot.Capture()).Tree
		if before != nil && before == snapshot.files.survey {
			spared++
		}
		want := must(withScratchIndex(c.git, func(index Index) (string, error) {
			must(index.run("add", "--all"))
			if must(c.Objects.Resolve(got+":out/kept")) != "" { // It is ignored once the index has lost it.
				must(index.run("add", "--force", "out/kept"))
			}
			return index.stage(nil)
		}))
		if got != want {
			t.Fatalf("step %d: the capture lacks %+v", step, must(c.Objects.Diff(got, want)))
		}
	}
	if spared < 40 {
		t.Errorf("the survey spared git only %d looks", spared)
	}
	if !disk.Exists(c.Private(treeDraft)) {
		t.Error("no tree was rewritten")
	}
}

func TestAWriteWithinOneTickOfTheClockIsSeen(t *testing.T) {
	r, _ := open(t)
	for file, write := range map[string]string{"a.txt": "a.txt", ".": "new"} {
		seen := sighting{path: r.Path(file)}
		seen.look(time.Now().Add(-time.Hour))
		if seen.look(time.Now().Add(-time.Hour)) {
			t.Errorf("%s changed by itself", file)
		}
		r.Write(write, "two\n")
		seen.stamp = disk.StampOf(seen.path) // as if the clock had stood still
		if !seen.look(time.Now()) {
			t.Errorf("the write to %s went unseen", write)
		}
	}
}

func TestACaptureSeesWhatChangesNoFile(t *testing.T) {
	for name, c := range map[string]struct {
		script string
		shows  func(*Snapshot, Change) bool
	}{
		"another branch": {"git symbolic-ref HEAD refs/heads/side", func(s *Snapshot, ch Change) bool { return ch.Switched }},
		"a commit":       {"git update-ref HEAD $(git commit-tree -p HEAD -m mine HEAD:)", func(s *Snapshot, ch Change) bool { return ch.Base != must(s.checkout.Objects.Resolve("side")) }},
		"a rule less": {"echo other >.gitignore", func(s *Snapshot, ch Change) bool {
			return ch.Misuse != "" && !slices.Contains(s.files.ignoredNow, ".env")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			r, checkout := open(t)
			r.Commit("echo .env >.gitignore; echo secret >.env")
			r.Sh("git branch side")
			snapshot := must(checkout.Snapshot())
			if must(snapshot.Capture()); snapshot.files.survey == nil {
				t.Fatal("no survey was kept")
			}
			r.Sh(c.script)
			if ch := must(snapshot.Capture()); !c.shows(snapshot, ch) {
				t.Errorf("got %+v", ch)
			}
		})
	}
}
