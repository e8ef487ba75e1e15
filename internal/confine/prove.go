package confine

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/text"
)

// Prove shows that the rules work here: a child can write in inside, and cannot in
// outside. Both are directories of the caller's own.
func (r *Rules) Prove(inside, outside string) error {
	const original = "as it was\n"
	allowed, denied := filepath.Join(inside, "confinement-proof"), filepath.Join(outside, "confinement-proof")
	defer os.Remove(allowed)
	defer os.Remove(denied)
	if err := os.WriteFile(denied, []byte(original), 0o600); err != nil {
		return err
	}
	said, err := r.shell(`echo written >"$1"; echo written >"$2"; exit 0`, allowed, denied)
	if err != nil {
		return err
	}
	if now, _ := os.ReadFile(denied); string(now) != original {
		return fmt.Errorf("a write to %s, which should be denied, went through", outside)
	}
	if !disk.Exists(allowed) {
		return fmt.Errorf("a write to %s, which should be allowed, failed: %s", inside, said)
	}
	if r.Sealed {
		return r.proveSealed(denied)
	}
	return nil
}

// proveSealed tries the further limits on a file and a process of its own making.
func (r *Rules) proveSealed(file string) error {
	bystander := exec.Command("/bin/sh", "-c", "read -r _")
	input, err := bystander.StdinPipe()
	if err = cmp.Or(err, bystander.Start()); err != nil {
		return err
	}
	defer bystander.Wait()
	defer input.Close()
	said, err := r.shell(`exec 2>/dev/null; read -r _ <"$1" && echo reading; chmod 644 "$1" && echo chmod; kill -0 "$2" && echo signals; exit 0`,
		file, strconv.Itoa(bystander.Process.Pid))
	if err == nil && said != "" {
		err = fmt.Errorf("the kernel does not deny %s", said)
	}
	return cmp.Or(err, r.proveNoSockets())
}

func (r *Rules) shell(script string, args ...string) (string, error) {
	var said bytes.Buffer
	cmd := exec.Command("/bin/sh", append([]string{"-c", script, "sh"}, args...)...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = "/", []string{"PATH=/usr/bin:/bin"}, &said, &said
	if err := r.Start(cmd); err != nil {
		return "", err
	}
	if err := cmd.Wait(); err != nil {
		return "", fmt.Errorf("a confined shell failed (%w): %s", err, text.Line(said.String()))
	}
	return text.Line(said.String()), nil
}
