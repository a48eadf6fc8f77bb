package formatter

import (
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/project"
)

// A tool is a formatter. Its lists have spaces between their items.
type tool struct {
	command    string // the file's path is added
	extensions string

	// signs are the files that show that a project uses the tool; with
	// "FILE:TEXT" the file must hold that text. A language's standard
	// formatter needs none.
	signs string
}

const web = ".js .jsx .mjs .cjs .ts .tsx .mts .cts .json .jsonc .css"

// tools is in order of preference, among those that one folder has signs of.
func tools() []tool {
	return []tool{
		{"gofmt -w", ".go", ""},
		{"rustfmt", ".rs", "Cargo.toml"},
		{"biome format --write --no-errors-on-unmatched", web, "biome.json biome.jsonc"},
		{"prettier --write", web + " .scss .less .html .vue .md .mdx .yaml .yml .graphql",
			`.prettierrc .prettierrc.json .prettierrc.json5 .prettierrc.yaml .prettierrc.yml .prettierrc.toml .prettierrc.js
			.prettierrc.cjs .prettierrc.mjs .prettierrc.ts prettier.config.js prettier.config.cjs prettier.config.mjs
			prettier.config.ts package.json:"prettier"`},
		{"deno fmt", web + " .md", "deno.json deno.jsonc"},
		{"black --quiet", ".py .pyi", "pyproject.toml:[tool.black"},
		{"ruff format --force-exclude", ".py .pyi", "ruff.toml .ruff.toml pyproject.toml:[tool.ruff"},
		{"standardrb --fix-layout --force-exclusion", ".rb .rake", ".standard.yml"},
		{"rubocop --fix-layout --force-exclusion", ".rb .rake", ".rubocop.yml"},
		{"clang-format -i", ".c .h .cc .cpp .cxx .hpp .m .mm", ".clang-format _clang-format"},
		{"shfmt -w", ".sh .bash", ".editorconfig"},
		{"mix format", ".ex .exs", ".formatter.exs"},
		{"stylua", ".lua", "stylua.toml .stylua.toml"},
		{"terraform fmt", ".tf .tfvars", ""},
		{"dart format", ".dart", ""},
		{"zig fmt", ".zig", ""},
	}
}

// A job is a formatter that is ready to run.
type job struct {
	tool, program, dir string
	args               []string
}

// choose returns the formatter with the nearest sign above a file. If that one
// is not installed there is none: another would impose another style.
func choose(p project.Project, name string) (job, bool) {
	if slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return part == "node_modules" || part == ".git" }) {
		return job{}, false
	}
	for dir := range project.Folders(path.Dir(name)) {
		for _, t := range tools() {
			if !slice.Among(path.Ext(name), t.extensions) || !t.isUsedIn(p, dir) {
				continue
			}
			words := strings.Fields(t.command)
			j := job{tool: words[0], program: find(p, path.Dir(name), words[0]), dir: p.Path(dir), args: words[1:]}
			if j.tool == "rustfmt" {
				j.args = rustEdition(p, dir)
			}
			return j, j.program != ""
		}
	}
	return job{}, false
}

func (t tool) isUsedIn(p project.Project, dir string) bool {
	return t.signs == "" || slices.ContainsFunc(strings.Fields(t.signs), func(sign string) bool {
		file, text, _ := strings.Cut(sign, ":")
		content, err := p.Read(path.Join(dir, file))
		return err == nil && strings.Contains(string(content), text)
	})
}

// find prefers the project's own copy of a program, which has the version that
// it pins. Nothing is ever downloaded.
func find(p project.Project, from, program string) string {
	for dir := range project.Folders(from) {
		for _, bin := range []string{"node_modules/.bin", ".venv/bin", "venv/bin", ".venv/Scripts"} {
			if found, err := exec.LookPath(p.Path(path.Join(dir, bin, program))); err == nil {
				return found
			}
		}
	}
	if found, err := exec.LookPath(program); err == nil {
		return found
	}
	return ""
}

// rustEdition returns the flag that cargo would pass: rustfmt alone assumes 2015.
func rustEdition(p project.Project, from string) []string {
	type pkg struct{ Edition any } // a table, where it is the workspace's
	for dir := range project.Folders(from) {
		var manifest struct {
			Package   pkg
			Workspace struct{ Package pkg }
		}
		if content, err := p.Read(path.Join(dir, "Cargo.toml")); err != nil || toml.Unmarshal(content, &manifest) != nil {
			continue
		}
		for _, edition := range []any{manifest.Package.Edition, manifest.Workspace.Package.Edition} {
			if year, ok := edition.(string); ok {
				return []string{"--edition=" + year}
			}
		}
	}
	return nil
}
