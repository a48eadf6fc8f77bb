package codex

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/emit/internal/hookfiles"
	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/model"
)

// Codex skips a plugin's hooks after any of its files has changed, until the user reviews
// them again, and it updates plugins by itself. So the hooks are in a companion, which holds
// nothing that they do not need.

const hooksFile = "hooks.json"

// needsCompanion reports whether a plugin needs the runtime.
// The hook for inline commands alone is not worth a program for every platform: without it the model runs them.
func needsCompanion(p emit.Packed) bool {
	return slices.ContainsFunc(p.Bundle.Entries, func(e emit.Entry) bool { return e.File == hooksFile && !hasWord(e, hookdata.InlineWord) })
}

// hasWord reports whether a hook's line gives the runtime a word, or one that starts so.
func hasWord(e emit.Entry, word string) bool { return strings.Contains(string(e.Value), " "+word) }

// The package's own runtime goes first among those that the glue tries.
const (
	shellAnchor = "run() {\n"
	shellFinder = `	# Linux tells its name and its processor without a process.
	{ read -r os </proc/sys/kernel/ostype && read -r cpu </proc/sys/kernel/arch; } 2>/dev/null || { os=$(uname -sm) cpu=${os##* }; }
	case $os in Linux*) os=linux ;; Darwin*) os=darwin ;; MINGW* | MSYS* | CYGWIN*) os=windows ;; esac
	case $cpu in x86_64) cpu=amd64 ;; aarch64) cpu=arm64 ;; esac
	for dir in "$own/../../runtime/$os-$cpu"/ceconv*; do
		runnable "$dir" && "$dir" hook run codex 2 "$own" "$@" && return
	done
`
	windowsAnchor = "foreach ($folder in $folders) {\n"
	windowsFinder = `$os = if ($slash -ne '/') { 'windows' } elseif ($IsMacOS) { 'darwin' } else { 'linux' }
$cpu = "$([Runtime.InteropServices.RuntimeInformation]::OSArchitecture)".ToLower().Replace('x64', 'amd64')
$carried = [IO.Path]::GetFullPath("$own/../../runtime/$os-$cpu")
if ([IO.Directory]::Exists($carried)) { $folders = @($carried) + $folders }
` + windowsAnchor + `    $name = $name.Replace('-hooks', '')
    if ($folder -eq $carried -and ![IO.File]::Exists("$folder/$name")) { $name = $name.Replace('ceconv', 'ceconv-hooks') }
`
)

// fillCompanion moves the hooks into their plugin. With no main plugin, that is the only one.
func fillCompanion(p emit.Packed, companion, main *native) {
	own, root := layout.Plugin(p.Name)+"/", layout.Files(p.Name)+"/"
	var commands []string // what the runtime starts beside the hooks' own commands
	for _, e := range p.Bundle.Entries {
		if e.File == hooksFile && hasWord(e, "tool=") { // the line starts a server
			commands = append(commands, string(e.Value))
		}
		if e.File == hooksFile {
			companion.Hooks.Events[e.Key[1]] = append(companion.Hooks.Events[e.Key[1]], packedGroup(e.Value))
		}
	}
	for _, event := range []string{hook.SessionStart, hook.SubagentStart} {
		if main == nil {
			break
		}
		l := line{userRoot: emit.PackageRoot, glue: own + "run", words: []string{hookdata.PackedWord}}
		h := hookHandler{Type: "command", StatusMessage: p.Name + ": introduce the plugin and its roles",
			Command: l.posix(), CommandWindows: l.powerShell(), Timeout: 30, ContextLimit: new(0)}
		companion.Hooks.Events[event] = append(companion.Hooks.Events[event], packedGroup(jsontext.Line(map[string]any{"hooks": []any{h}})))
	}

	convert.EditHookData(p, func(d *hookdata.Data) {
		for _, in := range d.Inline {
			commands = append(commands, in.Command)
		}
	})
	needed := hookfiles.Needed(p, root, commands...)
	convert.EditHookData(p, func(d *hookdata.Data) {
		if d.Packed = (&hookdata.Packed{Digest: digestOf(needed)}); main != nil {
			skills := slices.DeleteFunc(slices.Clone(d.Names), func(n hookdata.Name) bool { return n.Kind != model.KindSkill })
			main.files = append(main.files, emit.File{Path: hookdata.SkillsFile, Content: string(jsontext.File(skills))})
			d.Packed.Main, d.Names = main.Name, slices.DeleteFunc(d.Names, func(n hookdata.Name) bool { return n.Kind == model.KindSkill })
		}
		if len(d.Limits) > 0 {
			// Codex calls every role "default". This entry limits nothing, but the glue, which
			// cannot tell roles apart, refuses the calls of all that it lists when no runtime runs.
			for _, kind := range []string{"default", "explorer", "worker"} {
				d.Limits = append(d.Limits, hookdata.Limit{Agent: kind})
			}
		}
	})
	companion.files = needed
	for _, f := range p.Bundle.Files {
		switch {
		case !strings.HasPrefix(f.Path, own), strings.HasPrefix(f.Path, root):
			continue
		case f.Path == own+"run.sh":
			f.Content = strings.Replace(f.Content, shellAnchor, shellAnchor+shellFinder, 1)
		case f.Path == own+"run.ps1":
			f.Content = strings.Replace(f.Content, windowsAnchor, windowsFinder, 1)
		}
		companion.files = append(companion.files, f)
	}
	if p.CallsCeconv {
		companion.files = append(companion.files, convert.ItemRecord(p))
	}
}

// digestOf returns a text that changes when any of the files does. It is empty if none
// of them could write beside itself.
func digestOf(files []emit.File) string {
	if !slices.ContainsFunc(files, func(f emit.File) bool { return !convert.IsLicence(path.Base(f.Path)) }) {
		return ""
	}
	sum := sha256.New()
	for _, f := range files {
		fmt.Fprintln(sum, f.Path, f.Executable)
		if r, err := f.Open(); err == nil { // copying it reports a failure
			_, _ = io.Copy(sum, r)
			r.Close()
		}
	}
	return hex.EncodeToString(sum.Sum(nil)[:8])
}
