package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"continuous-refactoring/internal/event"
	"continuous-refactoring/internal/testenv"
)

// storeRun registers the project, and gives it a run with this stream.
func storeRun(r *testenv.Repo, id, stream string) {
	r.Run("init").Exits(0)
	r.Write(filepath.Join(r.Glob(r.State("projects/*"))[0], "runs", id+".jsonl"), stream)
}

func sampleRun(r *testenv.Repo) string { return r.Read(testenv.Testdata("formats", "run-v1.jsonl")) }

func TestReportOfAFinishedRunOutlivesItsArtifacts(t *testing.T) {
	r := testenv.New(t)
	r.Run("report").Exits(1).Has("has no runs yet")
	r.Agent(`if [ "$(target)" = a.txt ]; then echo tidy >>a.txt; else echo broken >>b.txt; fi; status commit "It reads better."`)
	run := r.Many("--with claude --extensions txt --max-refactors 2").Exits(0)
	if err := os.RemoveAll(run.Artifacts()); err != nil {
		t.Fatal(err)
	}
	r.Run("report --list").Exits(0).Find(filepath.Base(run.Artifacts()) + ` +committed +1 +1 +\+1 .*\$0.50`)
	shown := r.Run("report").Exits(0).Has("1 commit landed, 1 rejected (finished)", "It reads better.", "sh check.sh", "validation-failed")
	r.Run("report --output ../r.html").Exits(0).Is("")
	r.File("../r.html").Has("<!doctype html>", "&#43;tidy", "Nothing is waiting for a person")

	r.Sh(shown.Find(`undo: .* # or (.*)`) + " --no-edit && " + shown.Find(`patch: (.*)`))
	r.File("a.txt").Lacks("tidy")
	r.File("b.txt").Has("broken")

	r.Sh("git reset -q --hard HEAD~2 && rm -f .git/ORIG_HEAD && git reflog expire --expire=now --all && git gc -q --prune=now")
	for _, format := range []string{"text", "markdown", "html"} {
		r.Run("report --format " + format).Exits(0).Has("no longer in the repository").Lacks("git revert")
	}
}

func TestReportTellsRunningFromCrashed(t *testing.T) {
	r := testenv.New(t)
	r.Agent(`reach editing; await done`)
	run := r.Start("run-once " + testenv.Stubbed + "--paths a.txt")
	r.Await("editing")
	r.Run("report").Exits(0).Has("Nothing landed (running)").Lacks("Needs a person")
	r.Run("report --format html").Has(`<rect class="running"`)
	run.Signal(syscall.SIGKILL)
	r.Release("done")
	run.Wait()
	r.Run("report").Exits(0).Has("(crashed)", "The run died")
	r.Run("report --format html").Has(`<rect class="unfinished"`)
	r.Run("report --list").Has(" crashed ")
}

func TestReportOpensTheStoredFormat(t *testing.T) {
	r := testenv.New(t)
	sample := sampleRun(r)
	storeRun(r, "sample", sample)
	r.Run("report sample").Exits(0).Has("1 commit landed, 1 rejected (finished)", "$0.75", "6m30s", "+4 -11", "edits tests",
		"git apply '/srv/my state/shipping.patch'", "1 of 3 phases done", "continuous-refactoring migration review split-store --approve")

	storeRun(r, "cut", sample[:len(sample)-20])
	r.Run("report cut").Exits(0).Has("1 commit landed, 1 rejected (crashed)").Lacks("could not be read")
	storeRun(r, "unknown", `{"event":"novel","attempt":"x","timestamp":"2026-03-14T02:00:00+01:00"}`+"\n"+sample)
	r.Run("report unknown").Exits(0).Has("(finished)").Lacks("could not be read")
	storeRun(r, "damaged", "\x00\x00\n"+sample)
	r.Run("report damaged").Exits(0).Has("1 line of the run's record could not be read")
	storeRun(r, "empty", "")
	r.Run("report empty --format html").Exits(0).Has("Nothing landed")
	storeRun(r, "newer", strings.Replace(sample, `"schema_version":1`, `"schema_version":2`, 1))
	r.Run("report newer").Exits(1).Has("format version 2", "install a newer")
	list := r.Run("report --list").Exits(0)
	list.Stdout.Has("sample", "cut", "empty")
	list.Stderr.Has("format version 2")
}

func TestReportChoosesARunByItsIDAlone(t *testing.T) {
	r := testenv.New(t)
	// The clock was put back between the two.
	storeRun(r, "run-b", sampleRun(r))
	storeRun(r, "run-ab", strings.ReplaceAll(sampleRun(r), "+01:00", "+00:00"))
	r.Run("report").Exits(0).Has("Run run-ab,")
	r.Run("report run-a").Exits(0).Has("Run run-ab,")
	r.Run("report run").Exits(2).Has("2 runs begin with", "run-ab", "run-b")
	for _, name := range []string{"../runs/run-b", "./run-b", "run-b.jsonl", "''", r.Glob(r.State("projects/*/runs/*"))[0]} {
		r.Run("report " + name).Exits(2).Has("there is no run")
	}
	r.Run("report --list run-b").Exits(2)
	r.Run("report --output missing/r.md").Exits(1).Has("cannot write the report")
}

const reportSecret = "s3cret<&>_value"

const hostileWords = "</pre></title><script>document.title='ran'</script><img src=x.png onerror=alert(1)> \x1b[31m![i](x.png) [l](x.html) " +
	"@octocat fixes #12 https://example.invalid " + reportSecret + "\n```\n::error::forged\n##[error]forged\n<h1>forged</h1>\n"

// busyRun stores a crashed run of so many attempts, with words in every field.
// All its commits are HEAD.
func busyRun(r *testenv.Repo, attempts int, words string) {
	var stream strings.Builder
	at, sha := time.Date(2026, 3, 14, 2, 0, 0, 0, time.UTC), r.Sh("git rev-parse HEAD")
	emit := func(name event.Name, n, after int, detail event.Detail) {
		when := at.Add(time.Duration(n*30+after) * time.Second)
		line, err := json.Marshal(event.Event{Name: name, Level: event.Info, Message: words, Time: when, Worker: n%4 + 1, Detail: detail})
		if err != nil {
			r.T.Fatal(err)
		}
		stream.WriteString(string(line) + "\n")
	}
	emit(event.RunStarted, 0, 0, event.Run{SchemaVersion: 1, Repo: words, Agent: "claude", Model: words})
	for n := 1; n <= attempts; n++ {
		call := event.Call{Attempt: n, Retry: 1, Target: words}
		emit(event.EffortResolved, n, 0, event.Action{Attempt: n, Target: words})
		commit := event.Commit{Call: call, SHA: sha, Subject: fmt.Sprintf("change %d: %s", n, words), Rationale: words, Files: []string{words}, Evidence: []string{words}, Deletions: 3}
		if n == attempts {
			commit.Insertions = 900
		}
		if n%3 == 1 {
			emit(event.Rejected, n, 100, event.Rejection{Call: call, Kind: "validation-failed", Summary: words, Output: words, Patch: "/state/" + words})
		} else {
			emit(event.Committed, n, 100, commit)
		}
		emit(event.ActionFinished, n, 100, call)
	}
	emit(event.SetAside, attempts, 100, event.Saved{Patch: words})
	emit(event.MigrationStanding, attempts, 100, event.Standing{Slug: words, Status: words, Phases: 3, PhasesDone: 1, Hold: event.Hold{For: "review", Reason: words, Command: words}})
	storeRun(r, "busy", stream.String())
}

func hostileRun(t *testing.T, attempts int) *testenv.Repo {
	r := testenv.New(t)
	r.Write("<b>.txt", hostileWords+strings.Repeat("a long diff, "+strings.Repeat("wide", 50)+"\n", 500))
	r.Commit("true")
	busyRun(r, attempts, hostileWords)
	r.Env = append(r.Env, "SHOP_TOKEN="+reportSecret)
	return r
}

// outsideFences gives the Markdown that is not in a code block.
func outsideFences(t *testing.T, markdown string) testenv.Text {
	var prose strings.Builder
	open := ""
	for line := range strings.Lines(markdown) {
		trimmed := strings.TrimSpace(line)
		fence := trimmed[:len(trimmed)-len(strings.TrimLeft(trimmed, "`"))]
		switch {
		case open == "" && len(fence) >= 3:
			open = fence
		case open == "":
			prose.WriteString(line)
		case fence == trimmed && len(fence) >= len(open):
			open = ""
		}
	}
	if open != "" {
		t.Error("a fence is left open")
	}
	return testenv.Text{T: t, What: "the Markdown outside fences", S: prose.String()}
}

func TestHostileTextStaysTextInReports(t *testing.T) {
	r := hostileRun(t, 3)
	for _, format := range []string{"text", "markdown", "html"} {
		out := r.Run("report --format "+format).Exits(0).Has("forged", "***").Lacks("s3cret", "\x1b", "##[")
		if regexp.MustCompile(`(?m)^\s*::`).MatchString(out.S) {
			t.Errorf("the %s report has a workflow command", format)
		}
	}
	r.Run("report --format html").Has("&lt;b&gt;.txt", "The diff is cut here").Lacks("<script", "<img", "<h1>forged")
	markdown := regexp.MustCompile(`(?m)^(<details><summary>[\w ]+\(\d+\)</summary>|</details>)$`).ReplaceAllString(r.Run("report --format markdown").Stdout.S, "")
	outsideFences(t, markdown).Has("octocat").Lacks("<", "![", "[l]", "@octocat", "#12", "://")
}

func TestReportOfFiveHundredAttemptsStaysSmall(t *testing.T) {
	r := hostileRun(t, 500).WithoutRaceDetector()
	markdown := r.Run("report --format markdown").Exits(0).Stdout
	outsideFences(t, markdown.S).Has("333 commits landed, 167 rejected", "more did not fit", "### Rejected", "### Migrations")
	if first := markdown.Find(`\*\*change (\d+)`); first != "500" {
		t.Errorf("change %s is listed before the large one", first)
	}
	page := r.Run("report --format html").Exits(0).Stdout.Has("no room for more diffs", "Worker 4", "large: 903 lines")
	if len(markdown.S) > 65536 || len(page.S) > 4<<20 {
		t.Errorf("the Markdown has %d bytes, and the page %d", len(markdown.S), len(page.S))
	}
}

// phoneProbe holds the report in a frame as wide as a phone, which a headless
// window cannot be, and writes down what the browser made of it.
const phoneProbe = `<!doctype html><meta charset="utf-8"><iframe style="width:375px;height:700px;border:0" srcdoc="%s"></iframe><script>
onload = () => {
	const frame = document.querySelector("iframe"), page = frame.contentDocument, all = s => [...page.querySelectorAll(s)];
	all("details").forEach(d => d.open = true);
	const script = page.createElement("script");
	script.textContent = "document.title = 'ran'";
	const foreign = all("script, img, link, iframe, [onerror], [src], a[href]:not([href^='#'])").length;
	page.body.append(script);
	document.body.textContent = [
		"foreign=" + foreign, "ran=" + (page.title == "ran"), "headlines=" + all("h1").length, "bars=" + all("rect").length,
		"styled=" + (frame.contentWindow.getComputedStyle(all(".figures")[0]).display == "grid"),
		"fits=" + (page.documentElement.scrollWidth <= 375), "literal=" + page.body.textContent.includes("<h1>forged</h1>"),
		"dangling=" + all("a[href]").filter(a => !page.getElementById(a.getAttribute("href").slice(1))).length,
		"focusable=" + all("summary").every(s => (s.focus(), page.activeElement == s)),
	].join(" ");
};
</script>`

func TestReportInChromium(t *testing.T) {
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on PATH, so the HTML report is not tried in a browser")
	}
	r := hostileRun(t, 6)
	probe := filepath.Join(r.Scratch, "probe.html")
	r.Write(probe, fmt.Sprintf(phoneProbe, html.EscapeString(r.Run("report --format html").Exits(0).Stdout.S)))
	args := strings.Fields("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync --dump-dom")
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	var stderr strings.Builder
	browser := exec.CommandContext(ctx, chromium, append(args, "--user-data-dir="+filepath.Join(r.Scratch, "chromium"), "file://"+probe)...)
	browser.Stderr, browser.WaitDelay = &stderr, 10*time.Second
	dom, err := browser.Output()
	if err != nil {
		t.Fatalf("chromium: %v\n%s", err, &stderr)
	}
	testenv.Text{T: t, What: "what Chromium saw", S: string(dom)}.Has(
		"foreign=0 ran=false headlines=1 bars=6 styled=true fits=true literal=true dangling=0 focusable=true")
}
