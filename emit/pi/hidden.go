package pi

import (
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/bom"
	"github.com/ceconv/ceconv/internal/base/gitignore"
	"github.com/ceconv/ceconv/internal/base/ondisk"
	"github.com/ceconv/ceconv/model"
)

// hidden returns the plugins whose extension a file of the user's keeps Pi from loading.
func hidden(s emit.Site) (problems []emit.Problem) {
	for _, r := range s.Plugins {
		loader := loaderPath(r.Name)
		if file, why, fix := hiderOf(s.Root, loader); file != "" && slices.Contains(r.Files, loader) {
			problems = append(problems, emit.Problem{Root: s.Root, Plugins: []string{r.Name}, Hooks: true, Parts: true, Diagnostic: model.Diagnostic{
				Rule: "glue-hidden", Severity: model.Error, Pos: model.Pos{File: filepath.Join(s.Root, file)},
				What: "Pi does not load ceconv's extension, because of " + file,
				Why:  why + " Without the extension, a plugin has no hooks, agents, commands or servers.",
				Fix:  fix,
			}})
		}
	}
	return problems
}

// hiderOf follows Pi's search for extensions, and returns the file that ends it before loader.
func hiderOf(root, loader string) (file, why, fix string) {
	read := func(name string) []byte {
		text, _ := os.ReadFile(filepath.Join(root, name)) // most of them are not there
		return bom.Trim(text)
	}
	var settings struct{ Extensions []string }
	var manifest struct{ Pi struct{ Extensions []string } }
	_ = json.Unmarshal(read("settings.json"), &settings) // Pi, too, goes on without a damaged file
	_ = json.Unmarshal(read("extensions/package.json"), &manifest)

	name, full := path.Base(loader), filepath.ToSlash(filepath.Join(root, loader))
	has := func(sign string) bool {
		return slices.ContainsFunc(settings.Extensions, func(entry string) bool {
			entry, ok := strings.CutPrefix(entry, sign)
			if sign == "!" {
				return ok && slices.ContainsFunc([]string{name, loader, full}, func(text string) bool { return doublestar.MatchUnvalidated(entry, text) })
			}
			return ok && (path.Clean(entry) == loader || entry == full)
		})
	}
	if has("-") || has("!") && !has("+") {
		return "settings.json", `Its list "extensions" switches the extension off.`, "Switch it on with pi config, or take the entry out of that list."
	} else if has("") {
		return "", "", ""
	}

	listed := slices.DeleteFunc(manifest.Pi.Extensions, func(entry string) bool { return !ondisk.Exists(filepath.Join(root, "extensions", entry)) })
	if slices.ContainsFunc(listed, func(entry string) bool { return path.Clean(entry) == name }) {
		return "", "", ""
	} else if len(listed) > 0 {
		return "extensions/package.json", "Pi loads only the extensions that this file lists.", `Remove its key "pi", or add each ceconv-PLUGIN.js to its list.`
	}
	for _, index := range []string{"extensions/index.ts", "extensions/index.js"} {
		if ondisk.Exists(filepath.Join(root, index)) {
			return index, "Pi takes a folder with such a file for one extension.", "Give the file another name. Pi will still load it."
		}
	}
	rules := ""
	for _, ignore := range []string{"extensions/.gitignore", "extensions/.ignore", "extensions/.fdignore"} {
		if rules += "\n" + string(read(ignore)); !gitignore.New(func(string) string { return rules }).Ignores(name, false) {
			file = ""
		} else if file == "" {
			file = ignore
		}
	}
	return file, "Pi passes over the extensions that this file ignores.", "Add the lines !ceconv-* and !ceconv-*/** to its end."
}
