package confine

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/scratch"
)

// TestMain lets the test binary be the confined child, which tries one deed on what
// the test has made for it.
func TestMain(m *testing.M) {
	if deed := deeds[os.Getenv("DEED")]; deed != nil {
		if err := deed(os.Args[1]); err != nil {
			fmt.Print("denied: ", err)
		}
		return
	}
	m.Run()
}

func bystanderID() int {
	pid, err := strconv.Atoi(os.Getenv("BYSTANDER"))
	if err != nil || pid < 2 {
		panic("no bystander was started")
	}
	return pid
}

func dial(network, address string) error {
	conn, err := net.Dial(network, address)
	if err == nil {
		conn.Close()
	}
	return err
}

// deeds each get a directory that holds "file", "readable/file" and "socket".
var deeds = map[string]func(dir string) error{
	"read":     func(dir string) error { _, err := os.ReadFile(dir + "/file"); return err },
	"list":     func(dir string) error { _, err := os.ReadDir(dir); return err },
	"write":    func(dir string) error { return os.WriteFile(dir+"/readable/file", nil, 0o600) },
	"create":   func(dir string) error { return os.WriteFile(dir+"/new", nil, 0o600) },
	"truncate": func(dir string) error { return os.Truncate(dir+"/readable/file", 0) },
	"remove":   func(dir string) error { return os.RemoveAll(dir + "/readable") },
	"rename":   func(dir string) error { return os.Rename(dir+"/readable/file", dir+"/scratch/file") },
	"link":     func(dir string) error { return os.Link(dir+"/readable/file", dir+"/scratch/link") },
	"chmod":    func(dir string) error { return os.Chmod(dir+"/file", 0o777) },
	"chown":    func(dir string) error { return os.Chown(dir+"/file", os.Getuid(), os.Getgid()) },
	"times":    func(dir string) error { return os.Chtimes(dir+"/file", time.Unix(1, 0), time.Unix(1, 0)) },
	"chmod through a descriptor": func(dir string) error {
		f, err := os.Open(dir + "/readable/file")
		return cmp.Or(err, f.Chmod(0o777))
	},
	"socket with a path": func(dir string) error { return dial("unix", dir+"/socket") },
	"TCP":                func(string) error { return dial("tcp", os.Getenv("LISTENER")) },
	"UDP":                func(string) error { return dial("udp", os.Getenv("LISTENER")) },
	"datagram pair":      func(string) error { _, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_DGRAM, 0); return err },
	"signal":             func(string) error { return syscall.Kill(bystanderID(), 0) },
	"priority":           func(string) error { return syscall.Setpriority(syscall.PRIO_PROCESS, bystanderID(), 19) },
}

func sealed(t testing.TB, dir string) *Rules {
	rules := &Rules{Sealed: true, Write: []string{dir + "/scratch"}, Read: []string{dir + "/readable", os.Args[0]}}
	for _, name := range []string{"file", "readable/file", "scratch/file"} {
		if err := disk.WriteFile(filepath.Join(dir, name), []byte("content"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := rules.shell("true"); err != nil {
		t.Skip(err)
	}
	return rules
}

// Each deed must work for a free child, or its denial would show nothing.
func TestASealedChildIsDeniedWhatAFreeOneCanDo(t *testing.T) {
	bystander := exec.Command("sh", "-c", "read -r _")
	input, _ := bystander.StdinPipe()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err := cmp.Or(err, bystander.Start()); err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	defer bystander.Wait()
	defer input.Close()
	for name := range deeds {
		dir, err := scratch.New()
		if err != nil {
			t.Fatal(err)
		}
		defer dir.Remove()
		socket, err := net.Listen("unix", dir.Join("socket"))
		if err != nil {
			t.Fatal(err)
		}
		defer socket.Close()
		for _, rules := range []*Rules{sealed(t, dir.Path), nil} {
			var said strings.Builder
			child := exec.Command(os.Args[0], dir.Path)
			child.Env = []string{"DEED=" + name, "LISTENER=" + listener.Addr().String(), fmt.Sprint("BYSTANDER=", bystander.Process.Pid), "GORACE=atexit_sleep_ms=0"}
			child.Stdout = &said
			if err := cmp.Or(rules.Start(child), child.Wait()); err != nil || strings.HasPrefix(said.String(), "denied") != (rules != nil) {
				t.Errorf("%s, sealed %t: %q, %v", name, rules != nil, said.String(), err)
			}
		}
	}
}

func TestTheProofFailsForRulesThatAllowTooMuchOrTooLittle(t *testing.T) {
	dir := t.TempDir()
	rules := sealed(t, dir)
	if err := rules.Prove(dir+"/scratch", dir); err != nil {
		t.Error(err)
	}
	if err := rules.Allowing(dir).Prove(dir+"/scratch", dir); err == nil {
		t.Error("a write outside went unnoticed")
	}
	if err := rules.Prove(dir+"/readable", dir); err == nil {
		t.Error("a denied write inside went unnoticed")
	}
	if err := rules.Prove(dir+"/scratch", dir+"/readable"); err == nil {
		t.Error("a read outside went unnoticed")
	}
}

func BenchmarkConfinedCommand(b *testing.B) {
	const runs = 500
	rules := &Rules{}
	for range 20 {
		rules = rules.Allowing(b.TempDir())
	}
	var took [2]time.Duration
	for i := range 2 * runs {
		start, cmd := time.Now(), exec.Command("/bin/true")
		if err := cmp.Or([]*Rules{nil, rules}[i%2].Start(cmd), cmd.Wait()); err != nil {
			b.Skip(err)
		}
		took[i%2] += time.Since(start)
	}
	b.ReportMetric(1000*(took[1]-took[0]).Seconds()/runs, "ms-more")
}
