package guard

import (
	"slices"
	"strings"
)

// Names of what tools make, and can make again. A "*" stands at one end only.
const (
	// These mean the same in any folder.
	toolCaches = "node_modules __pycache__ .pytest_cache .mypy_cache .ruff_cache .pytype .pyre .hypothesis .tox .nox *.egg-info " +
		".next .nuxt .svelte-kit .turbo .vite .parcel-cache .docusaurus .sass-cache .nyc_output .dart_tool .zig-cache"
	litter = "*.pyc *.pyo *.tsbuildinfo .eslintcache .stylelintcache .coverage .DS_Store Thumbs.db"

	// These can go only in a project: ~/.cache and ~/.gradle hold more.
	projectCaches = "tmp .cache .gradle .angular .astro"

	// These are output only where git ignores them. The second list has names
	// that also hold sources, so the folder must be ignored as a whole.
	buildFolders          = "dist build _build .build target coverage htmlcov .output _site storybook-static playwright-report test-results"
	buildFoldersIfIgnored = "out bin obj lib gen generated site vendor deps Pods DerivedData .venv venv .terraform zig-out " +
		"dist-* build-* cmake-build-* " + projectCaches
	buildFiles = "*.o *.a *.so *.dylib *.dll *.exe *.class *.map *.log *.tmp *.test coverage.* lcov.info"

	// These are deleted with node_modules, for the next install to write again.
	lockFiles = "package-lock.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb"

	// These can be swept up by a wildcard, though a folder of such a name may matter.
	leftovers = "*.log *.tmp *.o *.class"
)

// isOneOf reports whether a name is in one of the lists above. For a glob, it
// reports whether all that the glob may match is.
func isOneOf(name, list string) bool {
	if len(name) > 2 && name[0] == '{' && name[len(name)-1] == '}' {
		return !slices.ContainsFunc(strings.Split(name[1:len(name)-1], ","), func(choice string) bool { return !isOneOf(choice, list) })
	}
	for item := range strings.FieldsSeq(list) {
		if item == name || item[0] == '*' && strings.HasSuffix(name, item[1:]) || item[len(item)-1] == '*' && strings.HasPrefix(name, item[:len(item)-1]) {
			return true
		}
	}
	return false
}

// isDisposable reports whether whatever has this name in a project can go without a look.
func isDisposable(name string) bool { return isOneOf(name, toolCaches+" "+litter+" "+projectCaches) }
