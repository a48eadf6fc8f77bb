package install

import (
	"bytes"
	"context"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/ceconv/ceconv/internal/base/env"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/hookdata"
)

// runtimes looks for ceconv where the glue does, which is never in the project.
func (d *Destination) runtimes() (found []string, missing string) {
	binary, err := d.runtimePath()
	if err != nil {
		return nil, err.Error()
	}
	if env.Runnable(binary) {
		found = append(found, binary)
	}
	for _, dir := range filepath.SplitList(d.Env.Get("PATH")) {
		path := filepath.Join(dir, filepath.Base(binary))
		if filepath.IsAbs(dir) && env.Runnable(path) && (d.Project == "" || d.Project == d.Env.Home || !d.inProject(filepath.Join(filename.Real(dir), "ceconv"))) {
			found = append(found, path)
		}
	}
	if len(found) == 0 {
		missing = "ceconv is neither at " + binary + " nor on PATH"
	}
	return found, missing
}

func (d *Destination) runtimeProblem() string {
	_, missing := d.runtimes()
	return missing
}

// RuntimeFault says why no runtime can serve hooks of the given format, if none
// can. self is the program that asks, which need not be started to be known.
func (d *Destination) RuntimeFault(ctx context.Context, self string, format int) (rule, why string) {
	if binary, err := d.runtimePath(); err == nil {
		// The glue of the first release takes it for a runtime that passes every call.
		if info, err := os.Stat(binary); err == nil && info.Size() == 0 {
			return "runtime-damaged", binary + " is empty"
		}
	}
	found, missing := d.runtimes()
	if missing != "" {
		return "runtime-missing", missing
	}
	for _, path := range found { // as in the glue, the first that succeeds is the one
		switch {
		case format <= hookdata.Version && isCopy(path, self):
			return "", ""
		case !d.serves(ctx, path, format):
		case d.serves(ctx, path, math.MaxInt32):
			return "runtime-damaged", path + " succeeds whatever it is asked"
		default:
			return "", ""
		}
	}
	return "runtime-old", found[0] + " is too old for them, or does not start"
}

func isCopy(path, of string) bool {
	a, errA := os.Stat(path)
	b, errB := os.Stat(of)
	return errA == nil && errB == nil && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

// serves gives a runtime the one kind of call that needs no host: a task to run,
// here its own --version. Every release refuses a format that it does not know.
func (d *Destination) serves(ctx context.Context, binary string, format int) bool {
	const limit = 10 * time.Second
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	cmd := exec.CommandContext(ctx, binary, "hook", "run", "async", strconv.Itoa(format))
	cmd.Env = append([]string{}, d.Env.Vars...)
	cmd.Stdin = bytes.NewReader(jsontext.Line(map[string]any{"Argv": []string{binary, "--version"}, "Limit": limit}))
	return cmd.Run() == nil
}
