// Command build-runtime builds the hook runtime for every platform that a package
// covers. Run it in a clone of ceconv, and pass the folder to "ceconv pack --runtime":
//
//	go run ./cmd/build-runtime [-whole] DIR
//
// The same source and the same version of Go give the same bytes on any machine.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/ceconv/ceconv/internal/hookdata"
)

const module = "github.com/ceconv/ceconv"

// maxSmall is the most that the small build may weigh, since every user of a package fetches all of them.
const maxSmall = 8_000_000

func main() {
	whole := flag.Bool("whole", false, "also build the whole program, for plugins that call ceconv themselves")
	only := flag.String("platform", "", "build just this one, such as linux-amd64")
	version := flag.String("version", "", "the release that the whole program says it is")
	flag.Parse()
	if flag.NArg() != 1 {
		fmt.Fprintln(os.Stderr, "usage: go run ./cmd/build-runtime [flags] DIR")
		flag.PrintDefaults()
		os.Exit(2)
	}
	platforms := hookdata.Platforms()
	if *only != "" {
		platforms = []string{*only}
	}
	for _, platform := range platforms {
		err := build(flag.Arg(0), platform, false, "")
		if err == nil && *whole {
			err = build(flag.Arg(0), platform, true, *version)
		}
		if err != nil {
			fmt.Fprintf(os.Stderr, "build-runtime: %s: %v\n", platform, err)
			os.Exit(1)
		}
	}
}

func build(dir, platform string, whole bool, version string) error {
	file := filepath.Join(dir, hookdata.RuntimeFile(platform, whole))
	// Without a build ID and a commit in it, a build changes only when its own code does.
	args, ldflags := []string{"build", "-trimpath", "-buildvcs=false", "-o", file}, "-ldflags=-s -w -buildid="
	if whole {
		args = append(args, ldflags+" -X "+module+"/internal/cli.release="+version, module+"/cmd/ceconv")
	} else {
		// HTTP/2 weighs half a megabyte, and so does inlining in the code that few hooks reach.
		// Without inlining anywhere, every hook would take a tenth longer.
		for _, packages := range []string{
			"crypto/...", "net/...", "vendor/...", "mime/...", "compress/...", "regexp/...", "math/big", "encoding/asn1",
			"mvdan.cc/...", "github.com/dlclark/...", module + "/internal/shell",
		} {
			args = append(args, "-gcflags="+packages+"=-l")
		}
		args = append(args, ldflags+" -funcalign=16", "-tags=nethttpomithttp2", module+"/cmd/ceconv-hooks")
	}
	goos, goarch, _ := strings.Cut(platform, "-")
	cmd := exec.Command("go", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+goarch), os.Stderr
	if err := cmd.Run(); err != nil {
		return err
	}
	info, err := os.Stat(file)
	if err != nil {
		return err
	}
	fmt.Printf("%s  %.1f MB\n", file, float64(info.Size())/1e6)
	if !whole && info.Size() > maxSmall {
		return errors.New("the small build is larger than 8 MB; take out what hooks do not need")
	}
	return nil
}
