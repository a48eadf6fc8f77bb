package bridge

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/hookdata"
)

// workingCopy returns a copy of a packed plugin's files, which it makes on first use. A
// script that wrote beside itself in the host's cache would void the review of its own hooks.
// It returns "" if the plugin needs none, or none can be made.
func (p *Plugin) workingCopy() string {
	home, err := layout.DataHome()
	if p.Packed == nil || p.Packed.Digest == "" || err != nil {
		return ""
	}
	original := filepath.Join(p.root(), layout.Files(p.Plugin))
	all := filepath.Join(home, "packages", filename.Stem(p.Plugin)+"-"+filename.Hash(p.Dir))
	own := filepath.Join(all, filename.Stem(p.Packed.Digest))
	if _, err := os.Stat(own); err != nil && !copyWhole(filepath.Dir(original), own) {
		return ""
	}
	return filepath.Join(own, filepath.Base(original))
}

// copyWhole copies a folder in one step, since the host starts several hooks at once,
// and then removes the earlier copies beside it.
func copyWhole(from, to string) bool {
	const draftPrefix = "draft-"
	all := filepath.Dir(to)
	_ = os.MkdirAll(all, 0o700) // or else the next step fails
	draft, err := os.MkdirTemp(all, draftPrefix)
	if err != nil {
		return false
	}
	defer os.RemoveAll(draft)
	if os.CopyFS(draft, os.DirFS(from)) != nil || os.Rename(draft, to) != nil {
		_, err := os.Stat(to) // another hook may have been quicker
		return err == nil
	}
	copies, _ := os.ReadDir(all)
	for _, other := range copies {
		if other.Name() != filepath.Base(to) && !strings.HasPrefix(other.Name(), draftPrefix) {
			_ = os.RemoveAll(filepath.Join(all, other.Name()))
		}
	}
	return true
}

// programDir returns the folder in which a plugin's hooks find ceconv, or "". One package's
// small runtime may be serving every plugin of a session, so it need not be the runtime's own.
func (p *Plugin) programDir() string {
	self, err := os.Executable()
	isSmall := err != nil || strings.HasPrefix(filepath.Base(self), "ceconv-hooks")
	program := hookdata.RuntimeFile(runtime.GOOS+"-"+runtime.GOARCH, true)
	var candidates []string
	if p.Packed != nil {
		candidates = append(candidates, filepath.Join(p.root(), hookdata.RuntimeDir, program))
	}
	if !isSmall && candidates == nil {
		return filepath.Dir(self)
	} else if !isSmall {
		candidates = append(candidates, self)
	} else if home, err := layout.DataHome(); err == nil {
		candidates = append(candidates, filepath.Join(home, layout.Bin, filepath.Base(program)))
	}
	for _, name := range candidates {
		if _, err := os.Stat(name); err == nil {
			return filepath.Dir(name)
		}
	}
	return ""
}

// modelsPath returns what a plugin adds to the PATH of the model's commands. A package's
// users have no ceconv of their own.
func (p *Plugin) modelsPath() string {
	dirs := filepath.Join(p.files(), "bin")
	if dir := p.programDir(); p.Packed != nil && dir != "" {
		dirs += string(os.PathListSeparator) + dir
	}
	return dirs
}
