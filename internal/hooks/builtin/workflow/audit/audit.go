// Package audit checks a project's dependencies: its lock file, its install
// scripts, and what npm knows to be vulnerable.
package audit

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/bom"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/project"
	"github.com/ceconv/ceconv/internal/shell"
)

// A Result is a verdict.
type Result string

// The results.
const (
	Pass    Result = "PASS"
	Skipped Result = "SKIPPED"
	Warn    Result = "WARN"
	Fail    Result = "FAIL"
)

// A Check is one part of an audit.
type Check struct {
	Name   string `json:"name"`
	Result Result `json:"result"`
	Detail string `json:"detail"`
}

// A Report is a whole audit. Its result is the worst of its checks', where one
// that was skipped is worse than one that passed.
type Report struct {
	Result Result  `json:"result"`
	Detail string  `json:"detail"`
	Checks []Check `json:"checks"`

	Package string `json:"package,omitempty"` // its folder, from the root
}

const manifestFile = "package.json"

type manifest struct {
	Scripts              map[string]string
	Dependencies         map[string]any
	DevDependencies      map[string]any
	OptionalDependencies map[string]any
}

// Run audits the nearest package at or above dir, a name from the root.
func Run(p project.Project, dir string, before Baseline) Report {
	for folder := range project.Folders(dir) {
		content, err := p.Read(path.Join(folder, manifestFile))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		var m manifest
		if err == nil {
			err = json.Unmarshal(bom.Trim(content), &m)
		}
		if err != nil {
			return report(folder, Check{manifestFile, Skipped, "cannot read it: " + err.Error()})
		}
		scripts := m.checkScripts(func(name, script string) bool { return before.had(p, folder, name, script) })
		return report(folder, checkLock(p, folder), scripts, m.checkPackages(), npmAudit(p.Path(folder)))
	}
	return report("", Check{manifestFile, Skipped, "there is none, and only npm packages are audited"})
}

// With returns a report that also has the checks of another package.
func (r Report) With(other Report) Report {
	checks := slices.Clone(r.Checks)
	for _, c := range other.Checks {
		c.Name += " in " + other.Package
		checks = append(checks, c)
	}
	return report(r.Package, checks...)
}

func report(folder string, checks ...Check) Report {
	order := []Result{Pass, Skipped, Warn, Fail}
	r := Report{Result: Pass, Checks: checks, Package: folder}
	var details []string
	for i, c := range checks {
		if slices.Index(order, c.Result) > slices.Index(order, r.Result) {
			r.Result = c.Result
		}
		if c.Result != Pass || i == len(checks)-1 {
			details = append(details, c.Name+": "+c.Detail)
		}
	}
	r.Detail = strings.Join(details, "; ")
	return r
}

// lockFile looks above the package too, where a workspace keeps its lock.
func lockFile(p project.Project, dir string) string {
	for folder := range project.Folders(dir) {
		for _, lock := range []string{"package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock", "bun.lockb"} {
			if name := path.Join(folder, lock); p.Has(name) {
				return name
			}
		}
	}
	return ""
}

func checkLock(p project.Project, dir string) Check {
	if name := lockFile(p, dir); name != "" {
		return Check{"lock file", Pass, name}
	}
	return Check{"lock file", Warn, "there is none, so two installs can get different code"}
}

func (m manifest) checkScripts(isOld func(name, script string) bool) Check {
	check := Check{"install scripts", Pass, "none"}
	var found []string
	for _, name := range []string{"preinstall", "install", "postinstall"} {
		script := m.Scripts[name]
		if script == "" {
			continue
		}
		found = append(found, fmt.Sprintf("%s runs `%s`", name, script))
		if runsAnything(script) && !isOld(name, script) {
			check.Result = Fail
		} else if check.Result == Pass {
			check.Result = Warn
		}
		check.Detail = strings.Join(found, ", ")
	}
	return check
}

// runsAnything reports a script that starts a shell, downloads, or evaluates
// code that is given inline.
func runsAnything(script string) bool {
	line, err := shell.Parse(script, shell.Env{})
	if err != nil {
		return true
	}
	for command := range line.All() {
		switch name := command.Name(); name {
		case "sh", "bash", "zsh", "dash", "pwsh", "powershell", "eval", "curl", "wget", "nc":
			return true
		case "node", "python", "python3", "ruby", "perl":
			if (shell.Flags{InOrder: true}).Parse(command.Args()).Has("-e", "-p", "-c", "--eval", "--print") {
				return true
			}
		default:
			if strings.HasSuffix(name, ".sh") {
				return true
			}
		}
	}
	return false
}

func (m manifest) checkPackages() Check {
	var found []string
	for _, name := range []string{"cryo", "funcster", "node-serialize", "serialize-to-js"} {
		if m.Dependencies[name] != nil || m.DevDependencies[name] != nil || m.OptionalDependencies[name] != nil {
			found = append(found, name)
		}
	}
	if len(found) > 0 {
		return Check{"risky packages", Warn, strings.Join(found, ", ") + " can run code from the data that it reads"}
	}
	return Check{"risky packages", Pass, "none"}
}
