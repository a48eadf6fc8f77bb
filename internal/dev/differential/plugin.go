package differential

import (
	"maps"
	"path/filepath"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/loose"
	"github.com/ceconv/ceconv/internal/dev/testenv"
)

// A Plugin returns a new folder that holds it, so that no client sees what
// another has left there.
type Plugin func(testing.TB) string

// Live is one of the public plugins in ../shared/live.
func Live(name string) Plugin {
	return func(t testing.TB) string { return testenv.Copy(t, testenv.Shared(t, "live", name)) }
}

// Folder is a plugin in the repository.
func Folder(path string) Plugin {
	return func(t testing.TB) string { return testenv.Copy(t, testenv.Root(t, path)) }
}

// Made is a plugin of these files, and a manifest if they have none.
func Made(name string, files map[string]string) Plugin {
	all := map[string]string{".claude-plugin/plugin.json": loose.Encode(loose.Object{"name": name})}
	maps.Copy(all, files)
	return func(t testing.TB) string { return testenv.WriteFiles(t, filepath.Join(testenv.TempDir(t), name), all) }
}

// A Hook is a command handler, for [Hooks].
type Hook struct {
	Event, Matcher, Command string
	More                    loose.Object // further fields of the handler
}

// Hooks returns the text of a hooks/hooks.json.
func Hooks(hooks ...Hook) string {
	events := map[string][]loose.Object{}
	for _, h := range hooks {
		handler := loose.Object{"type": "command", "command": h.Command}
		maps.Copy(handler, h.More)
		events[h.Event] = append(events[h.Event], loose.Object{"matcher": h.Matcher, "hooks": []any{handler}})
	}
	return loose.Encode(loose.Object{"hooks": events})
}
