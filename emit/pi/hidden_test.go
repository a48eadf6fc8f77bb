package pi

import (
	"testing"

	"github.com/ceconv/ceconv/internal/dev/testenv"
)

func TestFilesThatHideTheExtension(t *testing.T) {
	type files = map[string]string
	for _, c := range []struct {
		files files
		want  string
	}{
		{files{"extensions/mine.ts": "", "extensions/package.json": `{"pi": {"extensions": ["gone.ts"]}}`, "extensions/.gitignore": "node_modules"}, ""},
		{files{"extensions/index.ts": ""}, "extensions/index.ts"},
		{files{"extensions/index.ts": "", "settings.json": `{"extensions": ["./extensions/ceconv-kit.js"]}`}, ""},
		{files{"extensions/mine.ts": "", "extensions/package.json": `{"pi": {"extensions": ["./mine.ts"]}}`}, "extensions/package.json"},
		{files{"extensions/.gitignore": "*.js"}, "extensions/.gitignore"},
		{files{"extensions/.gitignore": "*.js", "extensions/.ignore": "!ceconv-*"}, ""},
		{files{"settings.json": `{"extensions": ["!*.js"]}`}, "settings.json"},
		{files{"settings.json": `{"extensions": ["!*.js", "+extensions/ceconv-kit.js"]}`}, ""},
		{files{"settings.json": `{"extensions": ["-extensions/ceconv-kit.js"]}`}, "settings.json"},
	} {
		if got, _, _ := hiderOf(testenv.WriteFiles(t, t.TempDir(), c.files), loaderPath("kit")); got != c.want {
			t.Errorf("%v: got %q, want %q", c.files, got, c.want)
		}
	}
}
