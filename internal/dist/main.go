// Dist builds the release archives, and their checksums, into the directory
// dist. The same source and Go release give the same bytes on any machine.
package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

const program = "continuous-refactoring"

func main() {
	if err := errors.Join(os.RemoveAll("dist"), os.Mkdir("dist", 0o755)); err != nil {
		log.Fatal(err)
	}
	var checksums []byte
	for _, system := range []string{"darwin", "linux"} {
		for _, architecture := range []string{"amd64", "arm64"} {
			name := fmt.Sprintf("%s_%s_%s.tar.gz", program, system, architecture)
			archive, err := build(system, architecture)
			if err == nil {
				err = os.WriteFile(filepath.Join("dist", name), archive, 0o644)
			}
			if err != nil {
				log.Fatalf("%s: %v", name, err)
			}
			checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(archive), name)
		}
	}
	if err := os.WriteFile("dist/checksums.txt", checksums, 0o644); err != nil {
		log.Fatal(err)
	}
	os.Stdout.Write(checksums)
}

func build(system, architecture string) ([]byte, error) {
	binary := filepath.Join("dist", program)
	defer os.Remove(binary)
	cmd := exec.Command("go", "build", "-trimpath", "-buildvcs=auto", "-ldflags=-s -w -buildid=", "-o", binary, ".")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOFLAGS=", "GOAMD64=v1", "GOARM64=v8.0", "GOOS="+system, "GOARCH="+architecture)
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, err
	}
	var archive bytes.Buffer
	compressed := gzip.NewWriter(&archive)
	files := tar.NewWriter(compressed)
	err := errors.Join(add(files, binary, 0o755), add(files, "README.md", 0o644), files.Close(), compressed.Close())
	return archive.Bytes(), err
}

// add leaves out the owner and the time, which differ from machine to machine.
func add(files *tar.Writer, path string, mode int64) error {
	content, err := os.ReadFile(path)
	if err == nil {
		err = files.WriteHeader(&tar.Header{Name: filepath.Base(path), Mode: mode, Size: int64(len(content)), ModTime: time.Unix(0, 0)})
	}
	if err == nil {
		_, err = files.Write(content)
	}
	return err
}
