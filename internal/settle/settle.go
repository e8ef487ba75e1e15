// Package settle owns the way an interactive agent says that it has finished a
// file: it writes the file's digest beside it, and then leaves both alone.
package settle

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"continuous-refactoring/agent"
	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/proc"
	"continuous-refactoring/internal/text"
)

const (
	poll = 100 * time.Millisecond
	// stillFor is how long both files must stay as they are.
	stillFor = 2 * time.Second
)

var errSettled = errors.New("settled")

// DoneFile is where the digest of the file at path goes.
func DoneFile(path string) string { return path + ".done" }

// Run has the agent write the file at path, and stops it once that has settled.
// An agent that exits by itself must have left a matching digest.
func Run(ctx context.Context, who agent.Agent, call agent.Call, path string) error {
	if disk.IsDir(DoneFile(path)) {
		return fmt.Errorf("%s is a directory; remove it", DoneFile(path))
	}
	if err := os.Remove(DoneFile(path)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	watched, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() { stop(await(watched, path)) }()
	_, err := who.Run(watched, call)
	content, matches := digestMatches(path)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case !matches && disk.Exists(DoneFile(path)):
		return fmt.Errorf("the digest in %s is not that of %s, so the agent did not finish; read the file, and run again if it is not what you want", DoneFile(path), path)
	case !matches && err != nil:
		return fmt.Errorf("the agent ended before it had finished %s (%v); run again", path, err)
	case !matches:
		return fmt.Errorf("the agent ended before it had finished %s; run again, and let it write the file", path)
	case err != nil && !errors.Is(err, errSettled):
		return err
	case strings.TrimSpace(content) == "":
		return fmt.Errorf("the agent left %s empty; run again", path)
	}
	return os.Remove(DoneFile(path))
}

func await(ctx context.Context, path string) error {
	var last string
	since := time.Now()
	for {
		if err := proc.Sleep(ctx, poll); err != nil {
			return err
		}
		if now := stamp(path) + stamp(DoneFile(path)); now != last {
			last, since = now, time.Now()
		} else if _, matches := digestMatches(path); matches && time.Since(since) >= stillFor {
			return errSettled
		}
	}
}

func stamp(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return "absent"
	}
	return fmt.Sprintln(info.Size(), info.ModTime().UnixNano())
}

var digestLine = text.Regexp(`(?i)^\s*sha256:\s*([0-9a-f]{64})\s*$`)

func digestMatches(path string) (content string, matches bool) {
	claim, _ := disk.ReadText(DoneFile(path), 4<<10)
	digest := digestLine().FindStringSubmatch(claim)
	if digest == nil {
		return "", false
	}
	data, err := os.ReadFile(path)
	return string(data), err == nil && strings.EqualFold(digest[1], fmt.Sprintf("%x", sha256.Sum256(data)))
}
