package main

import (
	"bytes"
	"debug/buildinfo"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/parley/parley/internal/version"
)

const mainPackage = "./cmd/parley"

type target struct{ os, arch string }

// goCommand runs the Go toolchain for the target, and returns what it printed.
func (t target) goCommand(args ...string) (string, error) {
	command := exec.Command("go", args...)
	command.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+t.os, "GOARCH="+t.arch, "GOAMD64=v1", "GOARM64=v8.0")
	command.Stderr = os.Stderr
	out, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("go %s for %s/%s: %w", args[0], t.os, t.arch, err)
	}
	return string(out), nil
}

// file is a member of an archive, or an archive itself.
type file struct {
	name    string // with forward slashes
	mode    fs.FileMode
	content []byte
}

// build is one binary, and the documents that travel with it.
type build struct {
	target
	binary  []byte
	version string
	// date is the commit's, so that building a commit again gives the same bytes.
	date      time.Time
	documents []file
}

func compile(t target) (b build, err error) {
	folder, err := os.MkdirTemp("", "parley-release")
	if err != nil {
		return b, err
	}
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "parley")
	if _, err := t.goCommand("build", "-buildvcs=auto", "-trimpath", "-ldflags=-s -w", "-o", path, mainPackage); err != nil {
		return b, err
	}
	if b.binary, err = os.ReadFile(path); err != nil {
		return b, err
	}
	info, err := buildinfo.Read(bytes.NewReader(b.binary))
	if err != nil {
		return b, err
	}
	b.target, b.version, b.date = t, version.Of(info), time.Now().UTC().Truncate(time.Second)
	for _, setting := range info.Settings {
		if committed, err := time.Parse(time.RFC3339, setting.Value); err == nil && setting.Key == "vcs.time" {
			b.date = committed
		}
	}
	b.documents, err = documents(t)
	return b, err
}

func documents(t target) ([]file, error) {
	linked, err := licences(t)
	if err != nil {
		return nil, err
	}
	pages, err := fs.Glob(os.DirFS("."), "docs/*.*")
	if err != nil {
		return nil, err
	}
	all := []file{{"THIRD-PARTY-LICENSES", 0o644, linked}}
	// Named one by one, since an operator's own .env can lie in deploy/.
	for _, name := range append([]string{
		"LICENSE", "NOTICE", "README.md", "SECURITY.md", "deploy/Caddyfile", "deploy/nginx.conf", "deploy/parley.env", "deploy/parley.service",
		"CONTRIBUTING.md", "examples/ollama_agent.py", "internal/agent/mandate.txt",
	}, pages...) {
		content, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		all = append(all, file{name, 0o644, content})
	}
	return all, nil
}

// products packs the build as its system's users expect it.
func (b build) products() ([]file, error) {
	folder := fmt.Sprintf("parley_%s_%s_%s", b.version, b.os, b.arch)
	program, suffix, pack := "parley", ".tar.gz", tarball
	if b.os == "windows" {
		program, suffix, pack = "parley.exe", ".zip", zipped
	}
	archive, err := pack(under(folder, append([]file{{program, 0o755, b.binary}}, b.documents...)), b.date)
	products := []file{{name: folder + suffix, content: archive}}
	if err != nil || b.os != "linux" {
		return products, err
	}
	deb, err := b.debianPackage()
	return append(products, deb), err
}
