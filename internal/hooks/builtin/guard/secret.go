package guard

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/ondisk"
	"github.com/ceconv/ceconv/internal/base/slice"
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
		if change.Target.Temporary {
			continue
		}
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

// loses reports whether a change costs what is in the file. A move does not, nor
// does a change in a temporary folder, or clearing out a disposable one.
func (r *request) loses(change shell.Change, name string) bool {
	if r.isTemporary(name) && !change.Target.Unset || ondisk.Taken(path.Join(name, "pyvenv.cfg")) {
		return false
	}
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
	pattern, base := cmp.Or(secretName(name), r.loginFile(name)), strings.ToLower(path.Base(name))
	return pattern, pattern != "" && (settings.NoExemptions || !isTemplate(base) && !isSourceOrDoc(base) && !isAboutSecrets(name) && !matchesAny(settings.Exempt, rel))
}

// secretName returns the built-in pattern that a path matches, or "".
func secretName(name string) string {
	const patterns = ".env* *.env .dev.vars *.pem *.key *.{p8,p12,pfx,ppk,jks,keystore,kdbx} *credentials* *secret*.{json,yml,yaml,toml,tfvars} " +
		"service{-,_,}account*.json *.tfstate *.tfstate.backup id_{rsa,dsa,ecdsa,ed25519}* {.,_}netrc .{pgpass,pypirc,htpasswd,vault-token,my.cnf,s3cfg} " +
		"kubeconfig *.kubeconfig .{ssh,gnupg,aws,kube} .ssh/* .gnupg/* .aws/config .kube/config .docker/config.json gh/hosts.yml age/keys.txt"
	name = strings.ToLower(name)
	for _, word := range []string{"secretary", "secretari", "secretion", "secretive"} {
		name = strings.ReplaceAll(name, word, "_")
	}
	base := path.Base(name)
	if strings.HasSuffix(base, ".pub") || strings.HasPrefix(base, "known_hosts") {
		return ""
	}
	for pattern := range strings.FieldsSeq(patterns) {
		if matches(pattern, base) || strings.Contains(pattern, "/") && matches(pattern, path.Base(path.Dir(name))+"/"+base) {
			return pattern
		}
	}
	return ""
}

// loginFile is secretName for files that hold logins in the home folder, and
// ordinary settings in a project, unless someone has put a token there.
func (r *request) loginFile(name string) string {
	const files = ".npmrc .yarnrc .yarnrc.yml .m2/settings.xml .gradle/gradle.properties .bundle/config .config/rclone/rclone.conf " +
		".terraformrc .databrickscfg .boto .sentryclirc .oci/config .fly/config.yml .config/hub .config/doctl/config.yaml .config/glab-cli/config.yml " +
		".aws/sso/cache/* .password-store/*"
	// A tool's hidden folder may also hold a project, whose tokens.json is something else.
	_, inProject := within(r.project, name)
	named := (!inProject || r.project == r.home) && matches("*token{,s,_cache}{,.json,.txt,.db,.bin}", strings.ToLower(path.Base(name)))
	if rel, ok := within(r.home, name); ok && (isOneOf(rel, files) || rel[0] == '.' && (named || path.Base(rel) == "auth.json")) {
		return "~/" + rel
	}
	if path.Base(name) == ".npmrc" {
		text, _ := readFile(name)
		for _, line := range lines(string(text)) {
			if key, value, _ := strings.Cut(line, "="); (strings.Contains(key, "_auth") || strings.Contains(key, "_password")) && !strings.Contains(value, "${") {
				return ".npmrc with a token"
			}
		}
	}
	return ""
}

// isAboutSecrets knows the files that are named after secrets because they look
// for them or refer to them: a CI workflow, a form, a scanner's settings, or an encrypted secret.
func isAboutSecrets(name string) bool {
	return matches("**/.{github,gitea,forgejo}/{workflows/*,*_TEMPLATE/*,actions/**/*,*}.{yml,yaml}", strings.TrimPrefix(name, "/")) ||
		matches("{.secretlintrc*,secret{,s}{-,_}scan*.{yml,yaml,toml},{external,sealed}{-,}secret*.{yml,yaml}}", strings.ToLower(path.Base(name)))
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
	const media = ".png .jpg .jpeg .gif .svg .webp .avif .ico .mp4 .webm"
	extension := path.Ext(base)
	// ".env.sh" and ".env.local.php" are a program's way to keep the same secrets.
	runnableEnv := strings.HasPrefix(base, ".env.") && (extension == ".sh" || extension == ".php")
	return !runnableEnv && slice.Among(extension, source) || isDoc(base) || slice.Among(extension, media)
}

func isDoc(name string) bool {
	return isMarkdown(name) || slices.Contains([]string{".rst", ".adoc"}, strings.ToLower(path.Ext(name)))
}

func isMarkdown(name string) bool {
	return slices.Contains([]string{".md", ".mdx", ".markdown"}, strings.ToLower(path.Ext(name)))
}
