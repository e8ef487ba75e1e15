package suite

import (
	"embed"
	"errors"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"continuous-refactoring/internal/proc"
	"continuous-refactoring/internal/pystart"
	"continuous-refactoring/internal/scratch"
)

var (
	//go:embed probes/probe.py
	pythonProbe []byte
	//go:embed probes/continuous_refactoring_probe/*.py
	pythonProbeParts embed.FS
	//go:embed probes/probe.cjs
	nodeProbe []byte
	//go:embed probes/shim.sh
	shim []byte
	//go:embed probes/gotest/main.go
	goProbeMain []byte
	//go:embed probes/gotest/render.go
	goProbeRender []byte
	//go:embed probes/gotest/fate.go
	goProbeFate []byte
)

// The variable that leads a probe to its plan, and the one by which tests that a
// test starts know to stay out of the list.
const (
	planVariable   = "CONTINUOUS_REFACTORING_PLAN"
	nestedVariable = "CONTINUOUS_REFACTORING_IN_TESTS"
)

// Coverage tools leave out what is in node_modules.
const nodeProbePath = "node_modules/probe.cjs"

// Kit is the probes, in a directory that validation can only read.
type Kit struct {
	env proc.Env
	dir *scratch.Dir
}

// NewKit writes them, for commands that have env.
func NewKit(env proc.Env) (k *Kit, err error) {
	k = &Kit{env: env}
	if k.dir, err = scratch.New(); err != nil {
		return nil, err
	}
	parts, _ := fs.Sub(pythonProbeParts, "probes")
	err = errors.Join(pystart.Install(k.dir.Join("python"), pythonProbe), os.CopyFS(k.dir.Join("python"), parts),
		os.Mkdir(k.dir.Join("bin"), 0o700), os.Mkdir(k.Builds(), 0o700), os.Mkdir(k.dir.Join("node_modules"), 0o700))
	for name, content := range map[string][]byte{
		nodeProbePath: nodeProbe, "shim.sh": shim, "gotest/main.go": goProbeMain, "gotest/render.go": goProbeRender, "gotest/fate.go": goProbeFate,
		"gotest/go.mod": []byte("module gotest\n\ngo 1.18\n"),
	} {
		err = errors.Join(err, os.WriteFile(k.dir.Join(name), content, 0o700))
	}
	for _, program := range []string{"go", "python", "python3", "pytest", "coverage", "uv", "poetry", "node"} {
		err = errors.Join(err, k.addShim(program))
	}
	if err != nil {
		k.Close()
		return nil, err
	}
	return k, nil
}

// Close removes the kit.
func (k *Kit) Close() { k.dir.Remove() }

func (k *Kit) addShim(program string) error {
	if k.env.Find(program) == "" {
		return nil
	}
	return os.Symlink("../shim.sh", k.dir.Join("bin", program))
}

// Builds is where the first run puts the probe for `go test`, which it builds with the
// project's own toolchain. No later run needs to write there.
func (k *Kit) Builds() string { return k.dir.Join("gotest") }

func (k *Kit) adjust(env proc.Env, plan string) proc.Env {
	return pystart.Hook(env, k.dir.Join("python")).Prepending("PATH", k.dir.Join("bin")).
		With("NODE_OPTIONS", strings.TrimSpace("--require "+strconv.Quote(k.dir.Join(nodeProbePath))+" "+env.Get("NODE_OPTIONS"))).
		With(planVariable, plan).With(nestedVariable, "")
}
