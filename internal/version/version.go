// Package version names the source that a binary was built from. It reads what
// the Go toolchain recorded, so no build can claim a version that it is not.
package version

import "runtime/debug"

// Unknown is the version of a build with no record of its source: go run, go
// test, -buildvcs=false, or a copy of the tree without its Git history.
const Unknown = "devel"

// String is this binary's version.
func String() string {
	build, _ := debug.ReadBuildInfo()
	return Of(build)
}

// Of gives the tag of a build's commit, or else a pseudo-version with the commit's
// time and hash. Either ends in +dirty if the tree had uncommitted changes.
func Of(build *debug.BuildInfo) string {
	if build == nil || build.Main.Version == "" || build.Main.Version == "(devel)" {
		return Unknown
	}
	return build.Main.Version
}
