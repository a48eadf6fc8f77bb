package cli

import "runtime/debug"

// release is set when a release is built:
//
//	-ldflags "-X github.com/ceconv/ceconv/internal/cli.release=v1.2.3"
var release string

// version returns the release, or else what the Go tool knew when it built us.
func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
