package pack

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/internal/base/usage"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/model"
)

// runtimes returns the programs for the folders that a package wants them in.
func (k *packing) runtimes(change *Package, wanted []emit.Runtime) (files []emit.File, err error) {
	for _, r := range wanted {
		var programs []emit.File
		switch {
		case k.options.Check:
			programs = k.packedRuntime(change.Host, r)
		case k.options.Runtime == Self:
			programs, err = k.ownRuntime()
		default:
			programs, err = k.builtRuntime(r.Whole)
		}
		if err != nil {
			return nil, err
		}
		for _, f := range programs {
			change.Platforms = slice.AppendNew(change.Platforms, path.Dir(f.Path))
			f.Path, f.Executable = r.Dir+"/"+f.Path, true
			files = append(files, f)
		}
	}
	return files, nil
}

// packedRuntime returns the programs that a folder of the output has by its record.
// Another build is as good, so a check asks only that they be there, unedited and of
// the right kind. One that is not comes back empty, and so differs.
func (k *packing) packedRuntime(h *emit.Host, r emit.Runtime) (programs []emit.File) {
	if record := k.Dest.Record(h.Name); record != nil {
		for _, f := range record.Files {
			name, inside := strings.CutPrefix(f.Path, r.Dir+"/")
			if !inside || r.Whole && name != hookdata.RuntimeFile(path.Dir(name), true) {
				continue
			}
			program := emit.File{Path: name}
			if isFile(filepath.Join(k.Output, f.Path)) {
				program.FS, program.Source = os.DirFS(k.Output), f.Path
			}
			programs = append(programs, program)
		}
	}
	if programs == nil {
		for _, platform := range hookdata.Platforms() {
			programs = append(programs, emit.File{Path: hookdata.RuntimeFile(platform, r.Whole)})
		}
	}
	return programs
}

func (k *packing) ownRuntime() ([]emit.File, error) {
	program, platform := k.options.Program, runtime.GOOS+"-"+runtime.GOARCH
	if program == "" {
		return nil, usage.Error("there is no running program to carry; give --runtime a folder")
	}
	k.Diagnostics = append(k.Diagnostics, model.Diagnostic{
		Rule: "runtime-one-platform", Severity: model.Warning, Subject: platform,
		What: "the package carries this very program, which runs only on " + platform,
		Why: "On any other platform the hooks need an installed ceconv, and without one the guards refuse every call that they would check. " +
			"A program that was built without -trimpath also holds paths of the machine that built it.",
		Fix: "Before you publish, pack without --runtime self.",
	})
	return []emit.File{{Path: hookdata.RuntimeFile(platform, true), FS: os.DirFS(filepath.Dir(program)), Source: filepath.Base(program)}}, nil
}

func (k *packing) builtRuntime(whole bool) (programs []emit.File, err error) {
	dir := k.options.Env.Abs(cmp.Or(k.options.Runtime, filepath.Join(filepath.Dir(filename.Real(k.options.Program)), hookdata.RuntimeDir)))
	var missing []string
	for _, platform := range hookdata.Platforms() {
		name := hookdata.RuntimeFile(platform, whole)
		if !isFile(filepath.Join(dir, name)) {
			name = hookdata.RuntimeFile(platform, true) // it does all that the small one does
		}
		if !isFile(filepath.Join(dir, name)) {
			missing = append(missing, hookdata.RuntimeFile(platform, whole))
		}
		programs = append(programs, emit.File{Path: name, FS: os.DirFS(dir), Source: name})
	}
	if missing == nil {
		return programs, nil
	}
	need, get, flag := "The plugin has hooks or limits, so its package must carry the hook runtime", "Run the ceconv of an unpacked release archive, which has the builds beside it", ""
	if whole {
		need, get, flag = "The plugin runs ceconv itself, so its package must carry the whole program", "Unpack the archive ceconv_runtime of a release, and pass its folder runtime to --runtime", " -whole"
	}
	return nil, model.Diagnostic{
		Rule: "runtime-missing", What: fmt.Sprintf("nothing was written, because %s lacks %s", dir, strings.Join(missing, ", ")),
		Why: need + " for every platform that users may have.",
		Fix: get + ". Or, in a clone of ceconv, run `go run ./cmd/build-runtime" + flag + " DIR` and pass --runtime DIR. " +
			"To try the package on this machine alone, pass --runtime self.",
	}
}

func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular() && info.Size() > 0
}
