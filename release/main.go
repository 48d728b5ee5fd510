// Command release builds Parley's archives, Debian packages and checksums. Run it
// from the root of a clone: go run ./release
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

const allTargets = "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64,windows/arm64"

func main() {
	log.SetFlags(0)
	out := flag.String("out", "dist", "folder for the files")
	targets := flag.String("targets", allTargets, "systems to build for")
	licencesOnly := flag.Bool("licences", false, "only print the licences of what is linked in")
	flag.Parse()
	var err error
	switch _, missing := os.Stat(mainPackage); {
	case flag.NArg() > 0:
		err = errors.New("it takes flags only: the version comes from the Git tag")
	case missing != nil:
		err = errors.New("run it from the root of a clone")
	case *licencesOnly:
		var text []byte
		text, err = licences(target{runtime.GOOS, runtime.GOARCH})
		_, _ = os.Stdout.Write(text)
	default:
		err = release(*targets, *out, os.Stderr)
	}
	if err != nil {
		log.Fatal("release: ", err)
	}
}

func release(targetList, out string, progress io.Writer) error {
	targets, err := parseTargets(targetList)
	if err != nil {
		return err
	}
	// Nothing is written until all are built, as a new file in the tree would mark later builds as dirty.
	var products []file
	var version string
	for _, t := range targets {
		fmt.Fprintf(progress, "Building %s/%s\n", t.os, t.arch)
		b, err := compile(t)
		if err != nil {
			return err
		}
		if version != "" && b.version != version {
			return fmt.Errorf("the tree changed from %s to %s during the build", version, b.version)
		}
		version = b.version
		packed, err := b.products()
		if err != nil {
			return err
		}
		products = append(products, packed...)
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	for _, product := range append(products, checksums(products)) {
		path := filepath.Join(out, product.name)
		if err := os.WriteFile(path, product.content, 0o644); err != nil {
			return err
		}
		fmt.Fprintln(progress, path)
	}
	return nil
}

func parseTargets(list string) (targets []target, err error) {
	for name := range strings.FieldsSeq(strings.ReplaceAll(list, ",", " ")) {
		if !slices.Contains(strings.Split(allTargets, ","), name) {
			return nil, fmt.Errorf("-targets: expected some of %s, but got %q", allTargets, name)
		}
		system, arch, _ := strings.Cut(name, "/")
		targets = append(targets, target{system, arch})
	}
	if targets == nil {
		return nil, errors.New("-targets is empty")
	}
	return targets, nil
}

func checksums(products []file) file {
	sums := file{name: "SHA256SUMS"}
	for _, product := range products {
		sums.content = fmt.Appendf(sums.content, "%x  %s\n", sha256.Sum256(product.content), product.name)
	}
	return sums
}
