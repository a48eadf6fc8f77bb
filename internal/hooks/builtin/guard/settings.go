package guard

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/ceconv/ceconv/internal/base/bom"
	"github.com/ceconv/ceconv/internal/claude/perm"
)

// settings is the part of a Claude Code settings file that holds rules.
type settings struct {
	Permissions struct{ Allow, Ask, Deny []string }
	ManagedOnly bool `json:"allowManagedPermissionRulesOnly"`
}

// rules returns the user's allow rules, and the deny and ask rules of every
// settings file. One that cannot be read may hold a deny rule, so it is an error.
func (r *request) rules() (allowed, withheld []perm.Rule, err error) {
	userDir := cmp.Or(absolute(r.Getenv("CLAUDE_CONFIG_DIR")), path.Join(r.home, ".claude"))
	type source struct {
		file, base      string
		managed, grants bool
	}
	var sources []source
	for _, file := range managedSettings() {
		sources = append(sources, source{file, r.project, true, true})
	}
	trusted := r.trustsProject()
	sources = append(sources,
		source{path.Join(userDir, "settings.json"), userDir, false, true},
		source{path.Join(r.project, ".claude/settings.json"), r.project, false, trusted},
		source{path.Join(r.project, ".claude/settings.local.json"), r.project, false, trusted})
	managedOnly := false
	for _, from := range sources {
		var s settings
		if err := readJSON(from.file, &s); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, nil, fmt.Errorf("%s cannot be read: %w", from.file, err)
		}
		managedOnly = managedOnly || from.managed && s.ManagedOnly
		if from.managed || from.grants && !managedOnly {
			allowed = append(allowed, perm.ParseAll(s.Permissions.Allow)...)
		}
		for _, rule := range perm.ParseAll(slices.Concat(s.Permissions.Deny, s.Permissions.Ask)) {
			rule.Base = from.base
			withheld = append(withheld, rule)
		}
	}
	return allowed, withheld, nil
}

// trustsProject reports whether the project's allow rules are the user's. They
// are once the user has trusted the folder in Claude Code, which other hosts
// have no part in.
func (r *request) trustsProject() bool {
	var state struct {
		Projects map[string]struct{ HasTrustDialogAccepted bool }
	}
	err := readJSON(path.Join(cmp.Or(r.Getenv("CLAUDE_CONFIG_DIR"), r.home), ".claude.json"), &state)
	if errors.Is(err, fs.ErrNotExist) { // nothing records trust, so the host's own loading of hooks stands for it
		return !r.converted()
	}
	for dir, project := range state.Projects {
		if _, inside := within(dir, r.project); inside && project.HasTrustDialogAccepted {
			return true
		}
	}
	return false
}

// managedSettings returns the files in which an administrator sets rules.
func managedSettings() []string {
	dir := "/etc/claude-code"
	switch runtime.GOOS {
	case "darwin":
		dir = "/Library/Application Support/ClaudeCode"
	case "windows":
		dir = `C:\Program Files\ClaudeCode`
	}
	more, _ := filepath.Glob(filepath.Join(dir, "managed-settings.d", "*.json"))
	return append([]string{filepath.Join(dir, "managed-settings.json")}, more...)
}

func readJSON(name string, into any) error {
	data, err := readFile(name)
	if err != nil {
		return err
	}
	return json.Unmarshal(bom.Trim(data), into)
}
