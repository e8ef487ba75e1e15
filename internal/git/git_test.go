package git

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"continuous-refactoring/internal/testenv"
)

func open(t *testing.T) (*testenv.Repo, *Checkout) {
	r := testenv.New(t)
	return r, must(Open(r.Dir, r.Env))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestNoRepositoryIsToldFromOneThatGitRefuses(t *testing.T) {
	r, _ := open(t)
	for _, dir := range []string{"../home", ".git/hooks"} {
		if _, err := Open(r.Path(dir), r.Env); !errors.Is(err, ErrNoRepository) {
			t.Errorf("%s: %v", dir, err)
		}
	}
	r.Sh("git config core.repositoryformatversion 9")
	if _, err := Open(r.Dir, r.Env); err == nil || errors.Is(err, ErrNoRepository) {
		t.Errorf("got %v", err)
	}
}

func TestASnapshotSurvivesItsJournal(t *testing.T) {
	r, c := open(t)
	r.Commit("echo .env >.gitignore; echo secret >.env")
	snapshot := must(c.Snapshot())
	stored := must(json.Marshal(snapshot.Record()))
	r.Env = append(r.Env, must(snapshot.Lend()).AgentEnv...)
	r.Sh("echo two >>a.txt; git add -f .env; git commit -qam own; git branch side; echo new >c.txt")

	var record Record
	if err := json.Unmarshal(stored, &record); err != nil {
		t.Fatal(err)
	}
	resumed := must(record.Resume(c, time.Now().Add(time.Hour)))
	if edits := must(must(resumed.Capture()).Edits()); len(edits) != 2 || edits[0].Path != "a.txt" || edits[1].Path != "c.txt" {
		t.Errorf("captured %+v", edits)
	}
	if err := resumed.Restore(resumed.Base().Tree); err != nil {
		t.Fatal(err)
	}
	r.Out("git branch; git log --format=%s; cat .env").Is("* main\nsetup\nstart\nsecret")
	r.WantClean()
}

func TestLendingForgetsTheLastLook(t *testing.T) {
	r, c := open(t)
	snapshot := must(c.Snapshot())
	must(snapshot.Capture())
	r.Write(must(snapshot.Lend()).Root+"/a.txt", "edited\n")
	if snapshot.Settled() {
		t.Error("an edit would go unseen")
	}
}

func TestAdvanceOverwritesNothingOfTheUsers(t *testing.T) {
	for name, c := range map[string]struct{ users, inTheWay string }{
		"another file":         {"echo mine >>b.txt; echo mine >dir.txt", ""},
		"an edit":              {"echo mine >>a.txt", "a.txt"},
		"an untracked file":    {"mkdir dir; echo mine >dir/new", "dir/new"},
		"an ignored file":      {"echo dir/ >.git/info/exclude; mkdir dir; echo mine >dir/new", "dir/new"},
		"an ignored neighbour": {"echo dir/ >.git/info/exclude; mkdir dir; echo mine >dir/other", ""},
		"a file for its dir":   {"echo mine >dir", "dir"},
		"a dir for its file":   {"mkdir -p dir/new; echo mine >dir/new/x", "dir/new/x"},
	} {
		t.Run(name, func(t *testing.T) {
			r, checkout := open(t)
			r.Commit("echo two >>a.txt; mkdir dir; echo new >dir/new")
			ids := strings.Fields(r.Sh("git rev-parse HEAD^ HEAD; git reset -q --hard HEAD^; " + c.users))
			err, overwrite := checkout.Advance(t.Context(), "refs/heads/main", ids[0], ids[1]), &OverwriteError{}
			if errors.As(err, &overwrite); overwrite.Path != c.inTheWay || c.inTheWay == "" && err != nil {
				t.Errorf("got %v", err)
			}
			r.Sh("grep -rq mine --exclude-dir=.git .")
		})
	}
}

// Edits to different lines merge the same in either order, whatever the seed.
func TestMergingIsSymmetric(t *testing.T) {
	r, c := open(t)
	defer c.Objects.KeepWarm()()
	r.Commit("seq 40 >a.txt")
	random := rand.New(rand.NewPCG(3, 3))
	edited := func(lines ...int) string {
		content := strings.Split(r.Read("a.txt"), "\n")
		for _, line := range lines {
			content[line] = "edited"
		}
		return must(c.Objects.Graft("HEAD", []Edit{{Path: "a.txt", New: must(c.Objects.Store(strings.Join(content, "\n")))}}))
	}
	for range 5 {
		early, late := random.IntN(18), 22+random.IntN(18)
		ours, theirs, both := edited(early), edited(late), edited(early, late)
		if must(c.Objects.Merge("HEAD", ours, theirs)) != both || must(c.Objects.Merge("HEAD", theirs, ours)) != both {
			t.Errorf("lines %d and %d do not merge", early, late)
		}
		var conflict *ConflictError
		if _, err := c.Objects.Merge("HEAD", ours, edited(early+1)); !errors.As(err, &conflict) {
			t.Errorf("lines %d and %d: %v", early, early+1, err)
		}
	}
}
