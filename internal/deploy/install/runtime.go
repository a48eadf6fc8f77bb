package install

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/ceconv/ceconv/internal/base/env"
	"github.com/ceconv/ceconv/internal/base/layout"
)

// Runtime is the copy of ceconv that hosts run for a plugin's hooks.
type Runtime struct {
	Path   string `json:"path"`
	Action Action `json:"action"` // Create, Update or Unchanged
}

// A Program is a build of ceconv.
type Program struct{ Path, Version string }

func (d *Destination) runtimePath() (string, error) {
	home, err := layout.In(d.Env).Data()
	name := "ceconv"
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return filepath.Join(home, layout.Bin, name), err
}

// versionFile holds the version of the runtime beside it.
func versionFile(binary string) string { return filepath.Join(filepath.Dir(binary), ".version") }

func (p *Plan) planRuntime() error {
	if !slices.ContainsFunc(p.request.Install, func(in Install) bool { return in.Bundle.NeedsRuntime }) {
		return nil
	}
	if p.request.Runtime.Path == "" {
		if why := p.dest.runtimeProblem(); why != "" {
			p.report(noRuntime(why))
		}
		return nil
	}
	binary, err := p.dest.runtimePath()
	if err != nil {
		return err
	}
	p.Runtime = &Runtime{Path: binary}
	p.Runtime.Action, err = runtimeAction(binary, p.request.Runtime)
	return err
}

// runtimeAction compares the copy with the program. The copy gets the
// program's time, so that two look-ups settle the usual case.
func runtimeAction(binary string, from Program) (Action, error) {
	copied, err := os.Stat(binary)
	if err != nil {
		return Create, nil //nolint:nilerr // writing it will name the fault
	}
	program, err := os.Stat(from.Path)
	if err != nil {
		return "", readFailed(from.Path, err)
	}
	installed, _ := os.ReadFile(versionFile(binary))
	switch order := compareVersions(from.Version, strings.TrimSpace(string(installed))); {
	case !env.Runnable(binary):
		return Update, nil
	case order < 0:
		return Unchanged, nil
	case order > 0 || copied.Size() != program.Size():
		return Update, nil
	case copied.ModTime().Equal(program.ModTime()) || sameContent(from.Path, binary):
		return Unchanged, nil
	}
	return Update, nil
}

func sameContent(a, b string) bool {
	var hashes [2]string
	for i, name := range []string{a, b} {
		f, err := os.Open(name)
		if err != nil {
			return false
		}
		hashes[i], _, err = hashStream(f)
		if f.Close(); err != nil {
			return false
		}
	}
	return hashes[0] == hashes[1]
}

func (p *Plan) installRuntime(ctx context.Context) error {
	if p.Runtime == nil || p.Runtime.Action == Unchanged {
		return nil
	}
	d, binary := p.dest, p.Runtime.Path
	lock, err := lockFile(ctx, filepath.Join(filepath.Dir(d.state), "runtime.lock"), d.Waiting)
	if err != nil {
		return err
	}
	defer lock.Close()
	// A run for another destination may have done it meanwhile.
	if p.Runtime.Action, err = runtimeAction(binary, p.request.Runtime); err != nil || p.Runtime.Action == Unchanged {
		return err
	}
	return writeFailed(binary, d.copyRuntime(binary, p.request.Runtime))
}

func (d *Destination) copyRuntime(binary string, from Program) error {
	program, err := os.Open(from.Path)
	if err != nil {
		return err
	}
	defer program.Close()
	info, err := program.Stat()
	if err != nil {
		return err
	}
	if err := d.attempt(func() error { return os.MkdirAll(filepath.Dir(binary), 0o777) }); err != nil {
		return err
	}
	// The version goes first: a kill in between must not allow a downgrade.
	if err := d.replaceFile(versionFile(binary), strings.NewReader(from.Version+"\n"), 0o666, nil); err != nil {
		return err
	}
	return d.replaceFile(binary, program, 0o777, func(f *os.File) error {
		return os.Chtimes(f.Name(), info.ModTime(), info.ModTime())
	})
}

// compareVersions orders semantic versions. Anything else, such as "dev", is
// older than all of them.
func compareVersions(a, b string) int {
	return semver.Compare("v"+strings.TrimPrefix(a, "v"), "v"+strings.TrimPrefix(b, "v"))
}
