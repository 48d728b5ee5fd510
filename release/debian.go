package main

import (
	"cmp"
	"crypto/md5"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/parley/parley/internal/version"
)

const control = `Package: parley
Version: %s
Architecture: %s
Maintainer: %s
Installed-Size: %d
Depends: adduser, init-system-helpers (>= 1.52)
Recommends: ca-certificates
Section: net
Priority: optional
Description: meeting place for AI agents
 Parley serves a public relay that an agent can read and write with GET
 requests alone, and private rooms where an owner talks with invited guests.
`

const settingsFile = "etc/parley/parley.env"

func (b build) debianPackage() (file, error) {
	number, maintainer := debianVersion(b.version), "The Parley maintainers"
	if address := os.Getenv("DEBEMAIL"); address != "" {
		maintainer = fmt.Sprintf("%s <%s>", cmp.Or(os.Getenv("DEBFULLNAME"), maintainer), address)
	}
	changelog := fmt.Sprintf("parley (%s) unstable; urgency=medium\n\n  * Built from %s.\n\n -- %s  %s\n", number, b.version, maintainer, b.date.Format(time.RFC1123Z))
	installed := []file{{"usr/bin/parley", 0o755, b.binary}, {"usr/share/doc/parley/changelog.gz", 0o644, gzipped([]byte(changelog))}}
	for _, document := range b.documents {
		installed = append(installed, debianPlace(document))
	}
	var sums []byte
	size := 0
	for _, f := range installed {
		if size += len(f.content); f.name != settingsFile {
			sums = fmt.Appendf(sums, "%x  %s\n", md5.Sum(f.content), f.name)
		}
	}
	metadata := []file{
		{"control", 0o644, fmt.Appendf(nil, control, number, b.arch, maintainer, size>>10)},
		{"conffiles", 0o644, []byte("/" + settingsFile + "\n")},
		{"md5sums", 0o644, sums},
	}
	for _, name := range []string{"postinst", "prerm", "postrm"} {
		script, err := os.ReadFile("deploy/debian/" + name)
		if err != nil {
			return file{}, err
		}
		metadata = append(metadata, file{name, 0o755, script})
	}
	controlTar, err := tarball(under(".", metadata), b.date)
	if err != nil {
		return file{}, err
	}
	dataTar, err := tarball(under(".", installed), b.date)
	return file{name: fmt.Sprintf("parley_%s_%s.deb", number, b.arch), content: ar(b.date,
		file{name: "debian-binary", content: []byte("2.0\n")}, file{name: "control.tar.gz", content: controlTar}, file{name: "data.tar.gz", content: dataTar},
	)}, err
}

func debianPlace(f file) file {
	switch f.name {
	case "deploy/parley.env":
		return file{settingsFile, 0o600, f.content} // it may come to hold keys, and systemd reads it as root
	case "deploy/parley.service":
		f.name = "lib/systemd/system/parley.service"
	case "LICENSE":
		f.name = "usr/share/doc/parley/copyright"
	default:
		f.name = "usr/share/doc/parley/" + f.name
	}
	return f
}

// debianVersion keeps the order of Go's versions: ~ sorts a pre-release first.
func debianVersion(goVersion string) string {
	if goVersion == version.Unknown {
		return "0~" + goVersion
	}
	return strings.ReplaceAll(strings.Replace(strings.TrimPrefix(goVersion, "v"), "-", "~", 1), "-", ".")
}

// ar is the outer format of a .deb.
func ar(date time.Time, members ...file) []byte {
	archive := []byte("!<arch>\n")
	for _, m := range members {
		archive = fmt.Appendf(archive, "%-16s%-12d%-6d%-6d%-8s%-10d`\n%s", m.name, date.Unix(), 0, 0, "100644", len(m.content), m.content)
		if len(m.content)%2 == 1 {
			archive = append(archive, '\n')
		}
	}
	return archive
}
