package e2e

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"continuous-refactoring/internal/testenv"
)

// Each benchmark measures the binary from outside, against a yardstick that is
// taken in the same run.

func seconds(work func()) float64 {
	start := time.Now()
	work()
	return time.Since(start).Seconds()
}

// median takes turns between the measurements, so that both see the same machine.
func median(rounds int, a, b func() float64) (float64, float64) {
	var as, bs []float64
	for range rounds {
		as, bs = append(as, a()), append(bs, b())
	}
	slices.Sort(as)
	slices.Sort(bs)
	return as[rounds/2], bs[rounds/2]
}

// withInstantAgent edits the first target file, and answers the classifier.
func withInstantAgent(r *testenv.Repo, pause string) string {
	r.Write("../instant.sh", `[ "$CONTINUOUS_REFACTORING_ROLE" != classify ] || { echo 'decision: cohesive-cleanup'; exit; }
		`+pause+`
		echo "// $$" >>"$(sed -n '/^## Target Files/{n;n;s/^- //p;}')"`)
	return "run --with command --agent-command 'sh $STUB/instant.sh' "
}

func manyFiles(r *testenv.Repo, count int) {
	for i := range count {
		r.Write(fmt.Sprintf("src/%d/f%d.go", i/50, i), "package p\n"+strings.Repeat(fmt.Sprintf("var x%d = 1\n", i), 40))
	}
	r.Commit("git config gc.auto 0")
}

func goSource(r *testenv.Repo) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		r.T.Fatal(err)
	}
	r.Commit("git config gc.auto 0; cp -RL '" + strings.TrimSpace(string(root)) + "/src' src; chmod -R u+w src; sleep 1")
	syscall.Sync() // or the first write that the driver flushes waits for the copy
}

func perCommit(b *testing.B, r *testenv.Repo, commits, rounds int, file, flags string) {
	run := withInstantAgent(r, "")
	r.Write("../prompt", "## Target Files\n\n- "+file+"\n")
	bare, ours := median(rounds, func() float64 {
		return seconds(func() {
			r.Sh(fmt.Sprintf("for n in $(seq %d); do sh -c 'sh $STUB/instant.sh' <../prompt; sh -c true; git add -A; git commit -qm bare; done", commits))
		})
	}, func() float64 {
		return seconds(func() {
			r.Run(fmt.Sprintf("%s --validation-command true --max-refactors %d %s", run, commits, flags)).Has(fmt.Sprintf(" %d commits", commits))
		})
	})
	b.ReportMetric(ours/bare, "x-bare-loop")
	b.ReportMetric(1000*ours/float64(commits), "ms/commit")
}

func BenchmarkCommitIn200Files(b *testing.B) {
	r := testenv.NewSerial(b)
	manyFiles(r, 200)
	perCommit(b, r, 40, 5, "src/0/f0.go", "--extensions go")
}

func BenchmarkRoutedCommitInGoSource(b *testing.B) {
	r := testenv.NewSerial(b)
	goSource(r)
	perCommit(b, r, 5, 7, "src/fmt/doc.go", "--extensions go --exclude '**/*_test.go:**/testdata:**/test' --live-migrations-dir plans")
}

func BenchmarkEightJobs(b *testing.B) {
	r := testenv.NewSerial(b)
	manyFiles(r, 16)
	run := withInstantAgent(r, "sleep 1") + "--extensions go --max-refactors 16 --validation-command 'sleep 0.1' --jobs "
	serial := seconds(func() { r.Run(run + "1").Has("16 commits") })
	b.ReportMetric(serial/seconds(func() { r.Run(run + "8").Has("16 commits") }), "x-faster")
}

func BenchmarkEightJobsWithConcurrentValidation(b *testing.B) {
	r := testenv.NewSerial(b)
	manyFiles(r, 32)
	run := withInstantAgent(r, "sleep 1") + "--extensions go --max-refactors 32 --validation-command 'sleep 1' --jobs "
	serial := seconds(func() { r.Run(run + "1").Has("32 commits") })
	b.ReportMetric(serial/seconds(func() { r.Run(run + "8 --concurrent-validation").Has("32 commits") }), "x-faster")
}

// The difference between two runs leaves out what a run costs to start.
func BenchmarkGitProcessesForEachCommit(b *testing.B) {
	r := testenv.NewSerial(b)
	manyFiles(r, 200)
	r.Sh(`mkdir ../shim; printf '#!/bin/sh\necho "$*" >>$STUB/gits; exec %s "$@"\n' "$(command -v git)" >../shim/git; chmod +x ../shim/git`)
	count := func(commits int, flags string) float64 {
		r.Sh(fmt.Sprintf(": >../gits; PATH=$STUB/shim:$PATH continuous-refactoring %s --validation-command true --extensions go --max-refactors %d %s", withInstantAgent(r, ""), commits, flags))
		return float64(strings.Count(r.Read("../gits"), "\n"))
	}
	b.ReportMetric((count(25, "")-count(5, ""))/20, "in-place")
	b.ReportMetric((count(25, "--isolate")-count(5, "--isolate"))/20, "isolated")
}

// The package is the standard library's, with its own tests.
func BenchmarkARealChangeWithAllEvidence(b *testing.B) {
	r := testenv.NewSerial(b)
	withToolchains(r)
	r.Commit(`cp "$(go env GOROOT)"/src/encoding/csv/*.go .; rm example_test.go; chmod u+w *.go; printf 'module csv\n\ngo 1.25\n' >go.mod`)
	const validation = "go test -count=1 ./..."
	r.Agent(`sh $STUB/edit writer.go "s/^\tr1, _ := utf8.DecodeRuneInString(field)/&\n\tif r1 == ' ' {\n\t\treturn true\n\t}/"`)
	alone, whole := median(3, func() float64 {
		return seconds(func() { r.Sh(`echo "const _ = $$" >>writer.go; ` + validation + "; git checkout -q .") })
	}, func() float64 {
		return seconds(func() {
			r.Once("--paths writer.go --json --validation-command '" + validation + "'").Exits(0).Has(`"evidence": "compared"`)
		})
	})
	b.ReportMetric(alone, "s-validation")
	b.ReportMetric(whole-2*alone, "s-beyond-baseline-and-validation")
}

func BenchmarkListOf5000Runs(b *testing.B) {
	r := testenv.NewSerial(b)
	busyRun(r, 10, "Extract the parsing of dates")
	busy := r.Glob(r.State("projects/*/runs/*"))[0]
	for i := range 4999 {
		r.Write(fmt.Sprintf("%s/20260314T020000-%06d.jsonl", filepath.Dir(busy), i), r.Read(busy))
	}
	reportCost(b, "", r, "report --list")
}

func BenchmarkSARIFOf120MB(b *testing.B) {
	r := testenv.NewSerial(b)
	manyFiles(r, 200)
	var results []string
	for size, i := 0, 0; size < 120e6; i++ {
		results = append(results, fmt.Sprintf(`{"ruleId":"R%d","level":"warning","message":{"text":"The name x%d says too little about what it holds; choose a longer one."},`+
			`"locations":[{"physicalLocation":{"artifactLocation":{"uri":"src/%d/f%d.go"},"region":{"startLine":%[2]d,"startColumn":1}}}]}`, i%50, i, i%200/50, i%200))
		size += len(results[i]) + 1
	}
	r.Write("../big.sarif", `{"version":"2.1.0","runs":[{"results":[`+strings.Join(results, ",")+`],"tool":{"driver":{"name":"lint"}}}]}`)
	reportCost(b, "", r, "targets --sarif ../big.sarif")
}

func BenchmarkChangeToAFileOf50MB(b *testing.B) {
	for label, rules := range map[string]string{"": "", "-with-attributes": "* text=auto"} {
		r := testenv.NewSerial(b)
		r.Commit("seq 6400000 >big.txt; [ -z '" + rules + "' ] || echo '" + rules + "' >.gitattributes")
		reportCost(b, label, r, "run-once --with command --agent-command 'echo more >>big.txt' --validation-command true --paths big.txt")
	}
}

func BenchmarkMigrationList(b *testing.B) {
	r := testenv.NewSerial(b)
	stage(r, "migrations")
	repeated := func(command string) func() float64 {
		return func() float64 {
			return seconds(func() { r.Sh("for n in $(seq 50); do " + command + "; done >/dev/null") })
		}
	}
	status, list := median(5, repeated("git status"), repeated("continuous-refactoring migration list"))
	b.ReportMetric(list/status, "x-git-status")
}

func BenchmarkTargetsInGoSource(b *testing.B) {
	r := testenv.NewSerial(b)
	goSource(r)
	reportCost(b, "", r, "targets")
}

func reportCost(b *testing.B, label string, r *testenv.Repo, arguments string) {
	b.ReportMetric(seconds(func() {
		result, peakMiB := r.Start(arguments).WaitMeasured()
		result.Exits(0)
		b.ReportMetric(peakMiB, "MiB"+label)
	}), "s"+label)
}

// importHistory makes that many files, and commits that each edit three of them.
func importHistory(r *testenv.Repo, files, commits int) {
	var stream strings.Builder
	random := rand.New(rand.NewPCG(1, 1))
	write := func(file, version int) {
		content := "package p\n" + strings.Repeat(fmt.Sprintf("\tcall(%d, %d)\n", file, version), 100)
		fmt.Fprintf(&stream, "M 100644 inline src/%d/f%d.go\ndata %d\n%s\n", file/100, file, len(content), content)
	}
	for commit := range commits {
		stream.WriteString("commit refs/heads/imported\ncommitter T <t@example.invalid> 1700000000 +0000\ndata 1\nc\n")
		for file := 0; commit == 0 && file < files; file++ {
			write(file, 0)
		}
		for range 3 {
			write(random.IntN(files), commit)
		}
	}
	r.Write("../stream", stream.String())
	r.Sh("git config gc.auto 0; git fast-import --quiet <../stream; rm ../stream; git checkout -q imported")
}

func BenchmarkTenTimesTheFilesAndCommits(b *testing.B) {
	for _, scale := range []int{1, 10} {
		r := testenv.NewSerial(b)
		importHistory(r, 11000*scale, 1000*scale)
		reportCost(b, fmt.Sprintf("@%dx", scale), r, "targets")
	}
}

func BenchmarkTenTimesTheTargetsAndActions(b *testing.B) {
	for _, scale := range []int{1, 10} {
		r := testenv.NewSerial(b)
		manyFiles(r, 50*scale)
		run := fmt.Sprintf("%s --validation-command true --extensions go --max-refactors %d", withInstantAgent(r, ""), 50*scale)
		reportCost(b, fmt.Sprintf("@%dx", scale), r, run)
	}
}

// BenchmarkQueueSimulation models the merge queue, and runs no binary. Agent
// times are log-normal around 4 minutes, and each change holds the queue for
// one validation of about 30 s.
func BenchmarkQueueSimulation(b *testing.B) {
	const day = 24 * 60 * 60
	for _, workers := range []int{1, 4, 8, 12, 16, 64} {
		random := rand.New(rand.NewPCG(8, 8))
		around := func(median, spread float64) float64 { return median * math.Exp(spread*random.NormFloat64()) }
		arrivals := make([]float64, workers)
		for i := range arrivals {
			arrivals[i] = around(240, 0.5)
		}
		judged := 0
		for free := 0.0; free < day; judged++ {
			next := slices.Index(arrivals, slices.Min(arrivals))
			free = max(free, arrivals[next]) + around(30, 0.2)
			arrivals[next] = free + around(240, 0.5)
		}
		b.ReportMetric(float64(judged)/24, fmt.Sprintf("per-hour@%02d", workers))
	}
}

// BenchmarkBacktest ranks this project's files at each earlier commit, and
// reports the share of later edits to them that fell in the top tenth.
func BenchmarkBacktest(b *testing.B) {
	r := testenv.NewSerial(b)
	r.Sh("git clone -q '" + testenv.Root() + "' ../own")
	own := r.In("../own")
	commits := strings.Fields(own.Sh("git rev-list --reverse HEAD"))
	var edits, byRank, bySize, byChance float64
	for _, commit := range commits[len(commits)/4 : len(commits)*3/4] {
		own.Sh("git checkout -q " + commit)
		files := strings.Fields(ranked(own, "").S)
		largest := slices.Clone(files)
		size := map[string]int{}
		for _, file := range files {
			size[file] = len(own.Read(file))
		}
		slices.SortFunc(largest, func(a, b string) int { return size[b] - size[a] })
		tenth := (len(files) + 9) / 10
		for edited := range strings.FieldsSeq(own.Sh("git log --format= --name-only " + commit + ".." + commits[len(commits)-1])) {
			if rank := slices.Index(files, edited); rank >= 0 {
				edits, byChance = edits+1, byChance+float64(tenth)/float64(len(files))
				if rank < tenth {
					byRank++
				}
				if slices.Index(largest, edited) < tenth {
					bySize++
				}
			}
		}
	}
	b.ReportMetric(100*byRank/edits, "%-ranking")
	b.ReportMetric(100*bySize/edits, "%-size")
	b.ReportMetric(100*byChance/edits, "%-random")
}

func BenchmarkWorkerStartWith30000Dependencies(b *testing.B) {
	r := testenv.NewSerial(b)
	r.Commit("echo node_modules >.gitignore")
	run := func() {
		r.Run("run-once --isolate --with command --agent-command 'date +%s.%N >$STUB/started' --validation-command true --paths a.txt").Exits(0)
	}
	for i := range 30000 {
		r.Write(fmt.Sprintf("node_modules/p%d/lib%d/f%d.js", i/40, i/10, i), strings.Repeat("module.exports = 1\n", 300))
	}
	start := time.Now()
	b.ReportMetric(seconds(run), "s-with-removal")
	started, _ := strconv.ParseFloat(strings.TrimSpace(r.Read("../started")), 64)
	b.ReportMetric(started-float64(start.UnixNano())/1e9, "s-to-agent")
}
