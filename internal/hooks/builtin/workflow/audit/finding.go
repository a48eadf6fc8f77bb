package audit

import (
	"encoding/json"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ceconv/ceconv/internal/base/bom"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/project"
)

// A Baseline is the project before a feature began. The zero value has nothing.
type Baseline struct {
	Commit string
	At     time.Time // stands in where no commit has the package
}

// had reports whether a package's install script, and each file that it names,
// is as it was before the feature.
func (b Baseline) had(p project.Project, dir, name, script string) bool {
	file := path.Join(dir, manifestFile)
	if b.Commit != "" {
		if content, err := p.ReadAt(b.Commit, file); err == nil {
			var old manifest
			edited, err := p.Edited(b.Commit)
			return err == nil && json.Unmarshal(bom.Trim([]byte(content)), &old) == nil && old.Scripts[name] == script &&
				!slices.ContainsFunc(edited, func(f string) bool { return f != file && strings.Contains(script, path.Base(f)) })
		}
	}
	info, err := os.Stat(p.Path(file))
	return err == nil && info.ModTime().Before(b.At)
}

// Unsettled returns the part of an earlier failure that this report could not
// check again, or "" if the report has the last word on all of it.
//
// Install scripts are checked whenever the manifest can be read. A vulnerability
// needs npm, unless the packages that had it are no longer used.
func (r Report) Unsettled(p project.Project, earlier string) string {
	if !slices.ContainsFunc(r.Checks, func(c Check) bool { return c.Result == Skipped }) {
		return ""
	}
	if r.Checks[0].Name == manifestFile { // it could not be read
		return earlier
	}
	found := regexp.MustCompile(`npm audit: (\d+) critical, (\d+) high, \d+ moderate, \d+ low(?:, in ([^;]+))?`).FindStringSubmatch(earlier)
	switch {
	case found == nil && strings.Contains(earlier, "install"), found != nil && found[1]+found[2] == "00":
		return ""
	case found == nil: // in an agent's own words
		return earlier
	}
	names := strings.Split(found[3], ", ")
	if found[3] == "" || len(names) >= maxNamed || slices.ContainsFunc(names, func(name string) bool { return uses(p, r.Package, name) }) {
		return found[0]
	}
	return ""
}

// uses reports whether a package's manifest or lock file mentions a dependency.
func uses(p project.Project, dir, dependency string) bool {
	for _, name := range []string{path.Join(dir, manifestFile), lockFile(p, dir)} {
		if content, err := p.Read(name); name != "" && (err != nil || strings.Contains(string(content), dependency)) {
			return true
		}
	}
	return false
}

// Exists reports whether there is a package in a folder or, with none given, in any.
func Exists(p project.Project, dir string) bool {
	if dir != "" {
		return p.Has(path.Join(dir, manifestFile))
	}
	names, err := p.Files()
	return err != nil || slices.ContainsFunc(names, func(name string) bool { return path.Base(name) == manifestFile && p.Has(name) })
}
