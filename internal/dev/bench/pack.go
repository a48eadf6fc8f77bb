package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/ceconv/ceconv/internal/hookdata"
)

// packRows time packing beside a conversion to the same hosts. The runtime's cost is
// that of copying it, so each platform gets a stand-in of one line.
func (b *bench) packRows() (rows []*row, err error) {
	standIns := b.path("stand-ins")
	for _, platform := range hookdata.Platforms() {
		err = errors.Join(err, write(filepath.Join(standIns, hookdata.RuntimeFile(platform, true)), platform+"\n"))
	}
	for _, input := range [][2]string{{"plugin", b.plugin}, {"marketplace", b.market}} {
		rows = append(rows,
			&row{name: "Convert the " + input[0] + " to both hosts", argv: b.convert(input[1], "all", "{out}"), base: len(rows)},
			&row{name: "Pack it", argv: []string{b.ceconv, "pack", input[1], "-o", "{out}", "--runtime", standIns}, base: len(rows), target: 1.5})
	}
	return rows, err
}

// packedRow is a row of [bench.sessionRow], with the plugin packed and the small runtime in place of ceconv.
func (b *bench) packedRow(host, dir string) (*row, error) {
	r, err := b.sessionRow(host, b.ceconv, dir, 0)
	own, builds, out := runtime.GOOS+"-"+runtime.GOARCH, b.path("runtime"), filepath.Join(dir, "package")
	for _, platform := range hookdata.Platforms() {
		if platform != own {
			err = errors.Join(err, write(filepath.Join(builds, hookdata.RuntimeFile(platform, false)), platform+"\n"))
		}
	}
	for _, argv := range [][]string{
		{"go", "run", "./cmd/build-runtime", "-platform", own, builds},
		{"env", "-i", "HOME=" + r.home, b.ceconv, "pack", filepath.Join(dir, "idle"), "--to", host, "-o", out, "--runtime", builds},
	} {
		if printed, failure := exec.Command(argv[0], argv[1:]...).CombinedOutput(); failure != nil {
			return r, fmt.Errorf("%w\n%s", failure, printed)
		}
	}
	root := filepath.Join(out, "ceconv", host, "idle")
	manifests, _ := filepath.Glob(root + "/.*/plugin.json")
	if len(manifests) == 0 { // a shim starts the runtime
		r.argv[0] = filepath.Join(builds, hookdata.RuntimeFile(own, false))
		return r, err
	}
	var manifest struct {
		Hooks struct {
			Hooks map[string][]struct{ Hooks []struct{ Command string } }
		}
	}
	text, _ := os.ReadFile(manifests[0])
	if failure := json.Unmarshal(text, &manifest); failure != nil {
		return r, failure
	}
	r.argv[2] = strings.ReplaceAll(manifest.Hooks.Hooks["PreToolUse"][0].Hooks[0].Command, "$PLUGIN_ROOT", root)
	return r, err
}
