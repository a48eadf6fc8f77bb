package main

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/hookdata"
)

// packRows time packing beside a conversion to the same hosts. The runtime's cost is
// that of copying it, so each platform gets a stand-in of one line.
func (b *bench) packRows() (rows []row, err error) {
	standIns := b.path("stand-ins")
	for _, platform := range hookdata.Platforms() {
		err = errors.Join(err, write(filepath.Join(standIns, hookdata.RuntimeFile(platform, true)), platform+"\n"))
	}
	for _, input := range [][2]string{{"plugin", b.plugin}, {"marketplace", b.market}} {
		rows = append(rows, row{
			name: "`pack` the " + input[0] + ", without the runtime",
			work: &command{argv: []string{b.ceconv, "pack", input[1], "-o", "{out}", "--runtime", standIns}},
			base: against("The conversion", convert(b.ceconv, input[1], "all", "{out}")), target: 1.5,
		})
	}
	return rows, err
}

const ownPlatform = runtime.GOOS + "-" + runtime.GOARCH

// smallRuntime returns a folder with this platform's small runtime, and stand-ins for the others.
func (b *bench) smallRuntime() (builds string, err error) {
	builds = b.path("runtime")
	for _, platform := range hookdata.Platforms() {
		if platform != ownPlatform {
			err = errors.Join(err, write(filepath.Join(builds, hookdata.RuntimeFile(platform, false)), platform+"\n"))
		}
	}
	return builds, errors.Join(err, execute(os.Environ(), "go", "run", "./cmd/build-runtime", "-platform", ownPlatform, builds))
}

// packedSession is [session], with the plugin packed and the small runtime in place of ceconv.
func (b *bench) packedSession(h emit.Host, builds string) (*command, error) {
	dir := b.own(b.ceconv, h, "packed")
	out := filepath.Join(dir, "package")
	c, err := session(b.ceconv, h, dir, 0)
	if err == nil {
		err = execute(c.env, b.ceconv, "pack", filepath.Join(dir, "idle"), "--to", h.Name, "-o", out, "--runtime", builds)
	}
	if err != nil {
		return c, err
	}
	root := filepath.Join(out, "ceconv", h.Name, "idle")
	manifests, _ := filepath.Glob(root + "/.*/plugin.json")
	if len(manifests) == 0 { // a shim starts the runtime
		c.argv[0] = filepath.Join(builds, hookdata.RuntimeFile(ownPlatform, false))
		return c, nil
	}
	var manifest struct {
		Hooks struct {
			Hooks map[string][]struct{ Hooks []struct{ Command string } }
		}
	}
	text, _ := os.ReadFile(manifests[0])
	if err := json.Unmarshal(text, &manifest); err != nil {
		return c, err
	}
	c.argv[2] = strings.ReplaceAll(manifest.Hooks.Hooks["PreToolUse"][0].Hooks[0].Command, "$PLUGIN_ROOT", root)
	return c, nil
}
