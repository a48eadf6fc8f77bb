package guard

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/config"
	"github.com/ceconv/ceconv/internal/shell"
)

// SecretGuard asks before a file that holds secrets is changed.
func SecretGuard() hook.Builtin {
	return builtin("secret-guard", hook.PreToolUse, "Bash|Write|Edit",
		"Asks before a write to .env, a key, credentials or your own ceconv.toml.", judgeSecrets)
}

func judgeSecrets(r *request) hook.Result {
	var results []hook.Result
	for _, change := range r.changes() {
		verb := "writes to"
		if change.Kind != shell.Written {
			verb = "removes"
		}
		for _, name := range namesOf(change) {
			if isUserConfig(name, change) {
				results = append(results, ask("the call %s %s. That is where guards are loosened, which only the user may do. "+
					"Tell the user what to change there.", verb, name))
			} else if pattern, ok := r.secretPattern(name); ok && r.loses(change, name) {
				results = append(results, ask("the call %s %s, which may hold secrets (it matches %s). They are seldom in git, so what is "+
					"overwritten is lost. Change a template such as .env.example, or let the user make this change.", verb, r.display(name), pattern))
			}
		}
	}
	return strictest(results)
}

// loses reports whether a change costs what is in the file. A move does not,
// nor does clearing it out of a disposable folder.
func (r *request) loses(change shell.Change, name string) bool {
	return change.Kind == shell.Written || change.Kind == shell.Removed && (!path.IsAbs(name) || r.places().lossOf(name) != nothing)
}

// namesOf returns the paths that a change may reach. Where one is not known in
// full it has a "*", since its last element may be enough to go by.
func namesOf(change shell.Change) []string {
	names := candidates(change.Target, change.Dir)
	if len(change.Sources) > 0 && isFolder(change, names[0]) {
		folder := names[0]
		names = nil
		for _, source := range change.Sources {
			for _, name := range candidates(source, change.Dir) {
				names = append(names, path.Join(folder, path.Base(name)))
			}
		}
	}
	for _, name := range names {
		if target := physical(name); change.Kind == shell.Written && path.IsAbs(name) && path.Base(target) != path.Base(name) {
			names = append(names, target)
		}
	}
	return names
}

// candidates returns a word as it is written, and what it matches on disk.
func candidates(w shell.Word, dir string) []string {
	if w.Gaps {
		return []string{w.Pattern}
	}
	name, ok := w.Path(dir)
	if !ok {
		return []string{w.Text}
	}
	if !w.Glob {
		return []string{name}
	}
	found, _ := expand(w, dir)
	return append([]string{name}, found...)
}

func isFolder(change shell.Change, name string) bool {
	text := change.Target.Text
	if len(change.Sources) > 1 || strings.HasSuffix(text, "/") || path.Base(text) == "." || path.Base(text) == ".." {
		return true
	}
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

func isUserConfig(name string, change shell.Change) bool {
	own := absolute(config.UserFile())
	if strings.HasSuffix(name, "*/ceconv/"+config.Name) { // as in $XDG_CONFIG_HOME/ceconv/ceconv.toml
		return true
	}
	if change.Kind != shell.Written && name == path.Dir(own) {
		return true
	}
	return path.Base(name) == config.Name && own != "" && physical(name) == physical(own)
}

// secretPattern returns the pattern that makes a file a secret one, if any does.
func (r *request) secretPattern(name string) (string, bool) {
	settings, rel := r.config.SecretGuard, r.display(name)
	for _, pattern := range settings.Patterns {
		if matchesAny([]string{strings.ToLower(strings.Replace(pattern, "~", r.home, 1))}, strings.ToLower(rel)) {
			return pattern, settings.NoExemptions || !matchesAny(settings.Exempt, rel)
		}
	}
	base := strings.ToLower(path.Base(name))
	for _, pattern := range []string{".env*", "*.env", "*.pem", "*.key", "*credentials*", "*secret*.{json,yml,yaml}"} {
		if matches(pattern, base) {
			return pattern, settings.NoExemptions || !isTemplate(base) && !isSourceOrDoc(base) && !matchesAny(settings.Exempt, rel)
		}
	}
	return "", false
}

// isTemplate knows .env.example and secrets.sample.yml, but not example.com.key.
func isTemplate(base string) bool {
	words := strings.FieldsFunc(base, func(r rune) bool { return r == '.' || r == '-' || r == '_' })
	if n := len(words); n > 1 && slices.Contains([]string{"env", "json", "yml", "yaml", "toml", "ini", "xml", "properties"}, words[n-1]) {
		words = words[:n-1]
	}
	return len(words) > 0 &&
		slices.Contains([]string{"example", "examples", "sample", "template", "tmpl", "tpl", "dist", "schema"}, words[len(words)-1])
}

func isSourceOrDoc(base string) bool {
	const source = ".c .cc .cjs .clj .cpp .cs .css .cts .dart .erb .ex .exs .go .h .hpp .hs .html .java .js .jsx .kt .kts .less .lua .m " +
		".mjs .mts .php .proto .py .pyi .rb .rs .scala .scss .svelte .swift .tf .ts .tsx .vue .zig .astro .graphql .sql .sh .bash .ps1"
	extension := path.Ext(base)
	// ".env.sh" and ".env.local.php" are a program's way to keep the same secrets.
	runnableEnv := strings.HasPrefix(base, ".env.") && (extension == ".sh" || extension == ".php")
	return !runnableEnv && slices.Contains(strings.Fields(source), extension) || isDoc(base)
}

func isDoc(name string) bool {
	return isMarkdown(name) || slices.Contains([]string{".rst", ".adoc"}, strings.ToLower(path.Ext(name)))
}

func isMarkdown(name string) bool {
	return slices.Contains([]string{".md", ".mdx", ".markdown"}, strings.ToLower(path.Ext(name)))
}
