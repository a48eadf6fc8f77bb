package copies

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/env"
	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/internal/deploy/privacy"
	"github.com/ceconv/ceconv/internal/deploy/source"
	"github.com/ceconv/ceconv/model"
)

// Published returns a plugin as a clone of its repository would have it, and says what that leaves out.
func Published(ctx context.Context, e env.Env, plugin *source.Plugin) (*source.Plugin, []model.Diagnostic) {
	plugin = new(*plugin)
	plugin.Plugin = WithoutLitter(plugin.Plugin)
	if !plugin.IsLocal() {
		return plugin, nil
	}
	verdicts := privacy.Unpublished(ctx, e, plugin.Plugin, plugin.Tree.Locate(plugin.Dir))
	if len(verdicts) == 0 {
		return plugin, nil
	}
	gone := func(at model.Pos) bool { _, ok := verdicts[strings.TrimPrefix(at.File, plugin.Dir+"/")]; return ok }
	p := *plugin.Plugin
	p.Files = slices.DeleteFunc(slices.Clone(p.Files), func(f model.File) bool { _, ok := verdicts[f.Path]; return ok })
	p.Agents = slices.DeleteFunc(slices.Clone(p.Agents), func(a *model.Agent) bool { return gone(a.At) })
	p.Commands = slices.DeleteFunc(slices.Clone(p.Commands), func(c *model.Prompt) bool { return gone(c.At) })
	p.Skills = slices.DeleteFunc(slices.Clone(p.Skills), func(c *model.Prompt) bool { return gone(c.At) })
	p.Hooks = slices.DeleteFunc(slices.Clone(p.Hooks), func(h *model.Hook) bool { return gone(h.At) })
	p.MCPServers = slices.DeleteFunc(slices.Clone(p.MCPServers), func(s *model.MCPServer) bool { return gone(s.At) })
	plugin.Plugin = &p

	var found []model.Diagnostic
	for _, name := range slices.Sorted(maps.Keys(verdicts)) {
		shown := name
		if before, _, inside := strings.Cut(name, "node_modules/"); inside {
			shown = before + "node_modules"
		}
		d := privateLeftOut(model.Pos{File: path.Join(p.Dir, shown)}, shown)
		if verdicts[name] != privacy.LeftOut { // the plugin may need it
			d.Severity = model.Warning
		}
		found = append(found, d)
	}
	return plugin, slice.Distinct(found)
}
