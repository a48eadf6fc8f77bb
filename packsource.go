package ceconv

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/rewrite"
	"github.com/ceconv/ceconv/internal/base/gitignore"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/base/parallel"
	"github.com/ceconv/ceconv/internal/claude/toolset"
	"github.com/ceconv/ceconv/internal/deploy/privacy"
	"github.com/ceconv/ceconv/model"
)

// readSource chooses the output, and takes from the plugins all that may be published.
func (k *packing) readSource(ctx context.Context, src *Source) error {
	chooser := &Plan{c: k.c}
	k.plugins = chooser.distinct(src.Plugins)
	k.Diagnostics = append(k.Diagnostics, chooser.Diagnostics...)
	switch {
	case len(src.parts) != 1:
		return usagef("pack takes one SOURCE; to pack several plugins, list them in a marketplace")
	case len(k.plugins) == 0 || slices.ContainsFunc(k.plugins, (*Plugin).isOwn):
		return errors.Join(append(errorsIn(k.Diagnostics), model.Diagnostic{
			Rule: "nothing-to-pack", What: "the source holds no plugin to pack",
			Why: "A package is made of a plugin, or of the plugins in a marketplace's own repository. A .claude folder is not a plugin.",
			Fix: "Give pack a folder that has .claude-plugin/plugin.json or .claude-plugin/marketplace.json.",
		})...)
	}
	if err := k.chooseOutput(); err != nil {
		return err
	}
	k.release.Name, k.version = k.plugins[0].Name, k.plugins[0].Version
	if market := src.parts[0].Trees[0].Marketplace; market != nil && slices.ContainsFunc(k.plugins, func(p *Plugin) bool { return p.Entry != nil }) {
		k.release.Name = market.Name
		if local := slices.DeleteFunc(slices.Clone(market.Entries), func(e model.Entry) bool { return e.Dir == "" }); len(k.plugins) < len(local) {
			for _, p := range k.plugins {
				k.chosen = append(k.chosen, p.Name)
			}
		}
	}
	if len(k.plugins) > 1 {
		k.version = ""
	}
	k.release.Name = strings.TrimLeft(rewrite.Plain(strings.ToLower(k.release.Name), 100, toolset.IsWord), "_")

	k.release.Plugins = make([]emit.Packed, len(k.plugins))
	found := make([][]model.Diagnostic, len(k.plugins))
	parallel.Each(len(k.plugins), func(i int) {
		p, leftOut := k.published(ctx, k.plugins[i])
		k.release.Plugins[i] = emit.Packed{Plugin: p.Plugin, Variables: settingVariables(p.Plugin), CallsCeconv: callsCeconv(p.Plugin)}
		found[i] = p.loaded.Tree.Located(slices.Concat(leftOut, k.leaks(p)))
	})
	all := slices.Concat(found...)
	k.Diagnostics = append(k.Diagnostics, all...)
	return errors.Join(errorsIn(all)...)
}

func errorsIn(diagnostics []model.Diagnostic) (errs []error) {
	for _, d := range diagnostics {
		if isError(d) {
			errs = append(errs, d)
		}
	}
	return errs
}

func (k *packing) chooseOutput() error {
	first := k.plugins[0]
	switch {
	case k.options.Output != "":
		k.Output = k.c.env.Abs(k.options.Output)
	case !first.isLocal():
		return usagef("the source was fetched, so pack has no folder of its own to write in; name one with -o")
	default:
		// The hosts look only at the top of a repository. One that ignores the source, or
		// that is the home folder, is not the source's own.
		k.Output = first.loaded.Tree.Root
		rules, from := gitignore.Above(k.Output)
		top := filepath.Clean(strings.TrimSuffix(k.Output, filepath.FromSlash("/"+from)))
		if top != k.c.env.Home && !gitignore.New(func(dir string) string { return rules[dir] }).Ignores(from, true) {
			k.Output = top
		}
	}
	own := filepath.Join(k.Output, layout.Own)
	entries, err := os.ReadDir(own)
	if _, unmarked := os.Stat(filepath.Join(k.Output, layout.PackageMarker)); unmarked != nil && !errors.Is(err, fs.ErrNotExist) &&
		(err != nil || slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !k.isPackagePart(e.Name()) })) {
		return model.Diagnostic{
			Rule: "foreign-file", Pos: model.Pos{File: own}, What: own + " is there already, and is not a package that ceconv made",
			Why: "The packages go in a folder of that name, and ceconv never overwrites a file that it does not own.",
			Fix: "Move it away, or choose another output with -o.",
		}
	}
	if rules, from := gitignore.Above(k.Output); gitignore.New(func(dir string) string { return rules[dir] }).Rule(path.Join(from, layout.Own), true) != "" {
		k.Diagnostics = append(k.Diagnostics, model.Diagnostic{
			Rule: "package-ignored", Severity: model.Warning, Pos: model.Pos{File: own}, What: "git ignores the folder of the packages",
			Why: "The hosts install what is committed, so they would find no package.", Fix: "Take the rule for " + layout.Own + " out of .gitignore.",
		})
	}
	return nil
}

// isPackagePart reports whether a first run that was killed may have left a name in ceconv's folder.
func (k *packing) isPackagePart(name string) bool {
	return name[0] == '.' || slices.ContainsFunc(k.c.hosts, func(h emit.Host) bool { return h.Name == name })
}

// published returns a plugin as a clone of its repository would have it, and says what that leaves out.
func (k *packing) published(ctx context.Context, plugin *Plugin) (*Plugin, []model.Diagnostic) {
	plugin = job{plugin: plugin}.withoutLitter().plugin
	if !plugin.isLocal() {
		return plugin, nil
	}
	verdicts := privacy.Unpublished(ctx, k.c.env, plugin.Plugin, plugin.Locate(plugin.Dir))
	if len(verdicts) == 0 {
		return plugin, nil
	}
	gone := func(at model.Pos) bool { _, ok := verdicts[strings.TrimPrefix(at.File, plugin.Dir+"/")]; return ok }
	out, p := *plugin, *plugin.Plugin
	p.Files = slices.DeleteFunc(slices.Clone(p.Files), func(f model.File) bool { _, ok := verdicts[f.Path]; return ok })
	p.Agents = slices.DeleteFunc(slices.Clone(p.Agents), func(a *model.Agent) bool { return gone(a.At) })
	p.Commands = slices.DeleteFunc(slices.Clone(p.Commands), func(c *model.Prompt) bool { return gone(c.At) })
	p.Skills = slices.DeleteFunc(slices.Clone(p.Skills), func(c *model.Prompt) bool { return gone(c.At) })
	p.Hooks = slices.DeleteFunc(slices.Clone(p.Hooks), func(h *model.Hook) bool { return gone(h.At) })
	p.MCPServers = slices.DeleteFunc(slices.Clone(p.MCPServers), func(s *model.MCPServer) bool { return gone(s.At) })
	out.Plugin = &p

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
	return &out, withoutRepeats(found)
}

// leaks finds the secrets and the paths of this machine that a plugin's hooks and servers hold.
func (k *packing) leaks(p *Plugin) (found []model.Diagnostic) {
	lifted := job{plugin: p}.withoutSecrets(k.c.env, &emit.Host{}, nil).secrets.lifted
	for _, variable := range slices.Sorted(maps.Keys(lifted)) {
		d := lifted[variable]
		d.Severity, d.Why = model.Error, "A package is published, so nothing was written."
		d.Fix = "Write ${VARIABLE} in its place, or ask for it with a sensitive userConfig key."
		found = append(found, d)
	}
	check := func(at model.Pos, words ...string) {
		for _, dir := range []string{k.c.env.Home, p.loaded.Tree.Root} {
			names := func(word string) bool {
				return strings.Contains(" "+strings.NewReplacer(`"`, " ", "'", " ", "=", " ").Replace(word), " "+dir+string(filepath.Separator))
			}
			if len(dir) > 1 && slices.ContainsFunc(words, names) {
				found = append(found, model.Diagnostic{
					Rule: "local-path", Severity: model.Error, Pos: at, What: fmt.Sprintf("a hook or a server of %q names a path in %s", p.Name, dir),
					Why: "Your users do not have that path, and a package is published, so nothing was written.",
					Fix: "Start the path with ${CLAUDE_PLUGIN_ROOT} or ${HOME}.",
				})
				return
			}
		}
	}
	for _, h := range p.Hooks {
		check(h.At, append([]string{h.Command}, h.Args...)...)
	}
	for _, s := range p.MCPServers {
		check(s.At, slices.Concat([]string{s.Command}, s.Args, slices.Collect(maps.Values(s.Env)))...)
	}
	return found
}

// settingVariables names the variables in which a package's users give their settings.
// Each has the plugin's name in it, so that no plugin gets another's secret.
func settingVariables(p *model.Plugin) map[string]string {
	variables := map[string]string{}
	for _, s := range p.Settings {
		variables[s.Key] = "CECONV_OPTION_" + strings.ToUpper(strings.ReplaceAll(rewrite.Plain(p.Name+"__"+s.Key, 200, toolset.IsWord), "-", "_"))
	}
	return variables
}

// settingReferences returns the value of each setting, as a reference to its variable.
func settingReferences(p emit.Packed) map[string]string {
	values := map[string]string{}
	for _, s := range p.Settings {
		switch {
		case s.Default == nil:
			values[s.Key] = "${" + p.Variables[s.Key] + "}"
		case !strings.Contains(*s.Default, "}"): // such a default would end the reference, so it stays fixed
			values[s.Key] = "${" + p.Variables[s.Key] + ":-" + *s.Default + "}"
		}
	}
	return values
}

// callsCeconv reports whether a plugin runs ceconv itself. A script counts only for the
// commands that are of use in a session, since the author's own scripts may validate or pack.
func callsCeconv(p *model.Plugin) bool {
	calls := func(text string, commands ...string) bool {
		for before, after, ok := strings.Cut(text, "ceconv "); ok; before, after, ok = strings.Cut(after, "ceconv ") {
			last := cmp.Or(before, " ")[max(0, len(before)-1)]
			if !toolset.IsWord(rune(last)) && !strings.ContainsRune("./", rune(last)) &&
				slices.ContainsFunc(commands, func(command string) bool { return strings.HasPrefix(after, command) }) {
				return true
			}
		}
		return false
	}
	hooks, bodies := slices.Clone(p.Hooks), []string{}
	for _, a := range p.Agents {
		bodies = append(bodies, a.Body.Content)
	}
	for _, prompt := range slices.Concat(p.Commands, p.Skills) {
		hooks, bodies = append(hooks, prompt.Hooks...), append(bodies, prompt.Body.Content)
	}
	return slices.ContainsFunc(hooks, func(h *model.Hook) bool { return calls(h.Command+" ", "") }) ||
		slices.ContainsFunc(bodies, func(body string) bool { return calls(body, "hook ", "state ", "validate", "inspect") }) ||
		calls(privacy.Scripts(p), "hook ", "state ")
}
