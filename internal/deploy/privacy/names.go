package privacy

import (
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/secret"
	"github.com/ceconv/ceconv/model"
)

// IsLitter reports whether a path is one that an editor, a tool or a system leaves.
func IsLitter(name string) bool {
	for element := range strings.SplitSeq(name, "/") {
		switch element {
		case ".DS_Store", "Thumbs.db", "desktop.ini", "__MACOSX", ".AppleDouble", ".idea", ".hg", ".svn",
			"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".ipynb_checkpoints", ".eslintcache", ".coverage",
			"npm-debug.log", "yarn-error.log", "nohup.out":
			return true
		}
	}
	base := path.Base(name)
	return strings.HasPrefix(base, "._") || strings.HasPrefix(base, ".#") || strings.HasSuffix(base, "~") ||
		base[0] == '.' && (strings.HasSuffix(base, ".swp") || strings.HasSuffix(base, ".swo")) || strings.HasSuffix(base, ":Zone.Identifier")
}

// InPackage reports whether a path lies in what a package manager installed.
func InPackage(name string) bool {
	return strings.Contains(name, "node_modules/") || strings.Contains(name, "site-packages/")
}

// isPrivateName reports whether such a file is private wherever it is found.
func isPrivateName(base string) bool {
	switch ext := path.Ext(base); {
	case slices.Contains([]string{".example", ".sample", ".template", ".dist", ".pub"}, ext) || strings.Contains(base, "example"):
		return false
	case slices.Contains([]string{".env", ".envrc", ".netrc", ".npmrc", ".pypirc", ".pgpass", ".git-credentials", ".key", ".p12", ".pfx"}, ext):
		return true
	}
	return strings.HasPrefix(base, ".env.") || slices.Contains([]string{
		"id_rsa", "id_ecdsa", "id_ed25519", ".credentials.json", "credentials.json", "settings.local.json", "CLAUDE.local.md",
	}, base)
}

// hintsAtSecret reports whether a file that is also hidden from others is named
// for what people keep to themselves.
func hintsAtSecret(base string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(strings.ToLower(base), func(r rune) bool { return strings.ContainsRune("._-", r) }), func(word string) bool {
		return secret.IsName(strings.TrimSuffix(word, "s")) || slices.Contains([]string{"env", "config", "settings", "local", "private", "pem"}, word)
	})
}

func isCode(f model.File) bool {
	return f.Executable || slices.Contains([]string{
		".js", ".mjs", ".cjs", ".ts", ".py", ".rb", ".sh", ".ps1", ".wasm", ".node", ".jar", ".so", ".dylib", ".dll", ".exe",
	}, path.Ext(f.Path))
}

func inBuild(name string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(name), "/"), func(dir string) bool {
		return slices.Contains([]string{"dist", "build", "out", "lib", "bin", "target", "vendor", "gen", "generated", ".venv", "venv"}, dir)
	})
}
