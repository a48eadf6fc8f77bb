package audit

import (
	"runtime"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/testenv"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/project"
	"github.com/ceconv/ceconv/internal/shell"
)

func TestResults(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for npm is a shell script")
	}
	counts := func(text string) string {
		return `{"vulnerabilities": {"left-pad": {"severity": "high"}}, "metadata": {"vulnerabilities": {` + text + `}}}`
	}
	clean := counts(`"low": 2, "moderate": 0, "high": 0, "critical": 0`)
	for _, c := range []struct {
		name, manifest, lock, npm string
		want                      Result
		detail                    string
	}{
		{"clean", "\ufeff{}", "package-lock.json", clean, Pass, "0 high"},
		{"moderate", "{}", "package-lock.json", counts(`"moderate": 1, "high": 0`), Warn, "1 moderate"},
		{"high", "{}", "package-lock.json", counts(`"high": 2`), Fail, "2 high, 0 moderate, 0 low, in left-pad"},
		{"critical", "{}", "package-lock.json", counts(`"critical": 1`), Fail, "1 critical"},
		{"no manifest", "", "", clean, Skipped, "there is none"},
		{"broken manifest", "{", "package-lock.json", clean, Skipped, "cannot read"},
		{"no npm", "{}", "package-lock.json", "", Skipped, "not found"},
		{"offline", "{}", "package-lock.json", `{"message": "request failed", "error": {"summary": ""}}`, Skipped, "request failed"},
		{"not JSON", "{}", "package-lock.json", "npm ERR!", Skipped, "could not run"},
		{"no counts", "{}", "package-lock.json", counts(""), Skipped, "no counts"},
		{"another manager", "{}", "yarn.lock", `{"error": {"code": "ENOLOCK"}}`, Skipped, "ENOLOCK"},
		{"no lock", "{}", "", clean, Warn, "lock file"},
		{"plain script", `{"scripts": {"postinstall": "patch-package"}}`, "yarn.lock", clean, Warn, "postinstall runs"},
		{"shell script", `{"scripts": {"preinstall": "x && bash setup", "install": "x"}}`, "yarn.lock", "", Fail, "preinstall runs"},
		{"inline code", `{"scripts": {"install": "node -e 1"}}`, "yarn.lock", clean, Fail, "install runs"},
		{"risky package", `{"devDependencies": {"node-serialize": "1"}}`, "yarn.lock", clean, Warn, "node-serialize"},
	} {
		t.Run(c.name, func(t *testing.T) {
			files := map[string]string{"web/src/a.js": ""}
			programs := map[string]string{}
			if c.manifest != "" {
				files["web/package.json"] = c.manifest
			}
			if c.lock != "" {
				files[c.lock] = ""
			}
			if c.npm != "" {
				programs["npm"] = "#!/bin/sh\n[ \"$*\" = 'audit --json' ] && [ -f package.json ] && echo " + shell.Quote(c.npm) + "\nexit 1\n"
			}
			p := project.Project{Root: testenv.WriteFiles(t, t.TempDir(), files)}
			t.Setenv("PATH", testenv.WriteFiles(t, t.TempDir(), programs))
			if got := Run(p, "web/src", Baseline{}); got.Result != c.want || !strings.Contains(got.Detail, c.detail) {
				t.Errorf("got %s (%s), want %s (%s)", got.Result, got.Detail, c.want, c.detail)
			}
		})
	}
}
