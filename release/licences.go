package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var noticeName = regexp.MustCompile(`(?i)^([a-z0-9]+-)?(licen[cs]e|copying|copyright|notice|patents)([-_][a-z0-9_-]+)?(\.txt|\.md)?$`)

// licences gathers the notices of Go and of every package that the target links in.
// It fails on a module that has none.
func licences(t target) ([]byte, error) {
	listing, err := t.goCommand("list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}\t{{$.Dir}}{{end}}{{end}}", mainPackage)
	if err != nil {
		return nil, err
	}
	goRoot, err := t.goCommand("env", "GOROOT")
	if err != nil {
		return nil, err
	}
	goRoot = strings.TrimSpace(goRoot)
	notices := map[string]string{} // paths, by heading
	for line := range strings.Lines(fmt.Sprintf("Go\t%s\t%s\n%s", goRoot, goRoot, listing)) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		module, root, folder := fields[0], fields[1], fields[2]
		paths, err := noticesAbove(folder, root)
		if err != nil {
			return nil, err
		}
		if paths == nil {
			return nil, fmt.Errorf("%s has no licence file in %s", module, root)
		}
		for _, path := range paths {
			notices[module+": "+filepath.ToSlash(path[len(root)+1:])] = path
		}
	}
	text := []byte("Parley's binary includes the following software.\n")
	for _, heading := range slices.Sorted(maps.Keys(notices)) {
		notice, err := os.ReadFile(notices[heading])
		if err != nil {
			return nil, err
		}
		text = fmt.Appendf(text, "\n======== %s\n\n%s", heading, notice)
	}
	return text, nil
}

// noticesAbove looks from a package up to its module's root, since a copied-in package has a licence of its own.
func noticesAbove(folder, root string) (paths []string, err error) {
	for ; len(folder) >= len(root); folder = filepath.Dir(folder) {
		entries, err := os.ReadDir(folder)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if !entry.IsDir() && noticeName.MatchString(entry.Name()) {
				paths = append(paths, filepath.Join(folder, entry.Name()))
			}
		}
	}
	return paths, nil
}
