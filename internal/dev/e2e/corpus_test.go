package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/env"
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/internal/dev/testenv"
	"github.com/ceconv/ceconv/internal/hosts"
	"github.com/ceconv/ceconv/model"
)

func corpusPlugins(t *testing.T) []string {
	return captures(`(?m)^(\S+)\t\d`, testenv.ReadFile(t, testenv.Shared(t, "corpus", "plugins.tsv")))
}

func TestCorpusPluginsConvert(t *testing.T) {
	t.Parallel()
	plugins, home := corpusPlugins(t), testenv.NewHome(t)
	if len(plugins) != 174 {
		t.Errorf("the corpus has %d plugins", len(plugins))
	}
	for _, plugin := range plugins {
		cmd := exec.Command(testenv.Binary(t), "convert", "--to", "opencode,codex,pi,claude", testenv.Shared(t, "corpus", plugin))
		cmd.Dir, cmd.Env = t.TempDir(), home.Env()
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", plugin, err, out)
		}
	}
}

func TestCorpusRepositoriesLoadWhole(t *testing.T) {
	t.Parallel()
	var repositories []string
	for _, plugin := range corpusPlugins(t) {
		name, _, _ := strings.Cut(plugin, "/")
		repositories = append(repositories, name)
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(repositories))) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			source := testenv.Shared(t, "corpus", name)
			plugins := loadPlugins(t, source)
			Each(t, Targets(), func(t *testing.T, p *Project) {
				disarmServers(t, p, plugins)
				p.Add(source)
				items := installedItems(t, p)
				wantEveryComponent(t, plugins, items)
				s := p.Start()
				p.Client.Driver().Environ(s.rig) // a prompt hook may start a second client
				wantLoadedOnce(t, cleanInventory(t, s), items)
				wantHealthy(t, p)
			})
		})
	}
}

// disarmServers hides the programs that start local servers. Some would get
// out of the network namespace: docker does, through its socket.
func disarmServers(t *testing.T, p *Project, plugins []*model.Plugin) {
	stubs := map[string]string{}
	for _, plugin := range plugins {
		for _, server := range plugin.MCPServers {
			if program := server.Command; program == filepath.Base(program) && program != "node" && program != "sh" {
				stubs[program] = "#!/bin/sh\nexit 1\n"
			}
		}
	}
	dir := testenv.WriteFiles(t, t.TempDir(), stubs)
	p.Env = append(p.Env, "PATH="+dir+string(os.PathListSeparator)+os.Getenv("PATH"))
}

func installedItems(t *testing.T, p *Project) []emit.Item {
	t.Helper()
	host := p.Client.Host()
	d, err := install.Open(t.Context(), install.Options{Env: env.Process(), Host: hosts.All()[slices.IndexFunc(hosts.All(), func(h emit.Host) bool { return h.Name == host })], Root: p.Path("." + host), Project: p.Dir, ReadOnly: true})
	must(t, err)
	defer d.Close()
	var items []emit.Item
	for _, record := range d.Records() {
		items = append(items, record.Items...)
	}
	return items
}

func components(plugin *model.Plugin) []*model.Component {
	var all []*model.Component
	for _, agent := range plugin.Agents {
		all = append(all, &agent.Component)
	}
	for _, prompt := range slices.Concat(plugin.Commands, plugin.Skills) {
		all = append(all, &prompt.Component)
	}
	return all
}

func wantEveryComponent(t *testing.T, plugins []*model.Plugin, items []emit.Item) {
	t.Helper()
	for _, plugin := range plugins {
		for _, c := range components(plugin) {
			if !slices.ContainsFunc(items, func(item emit.Item) bool { return item.Plugin == plugin.Name && item.Source == c.Ref() }) {
				t.Errorf("%s of %s was not converted", c.Ref(), plugin.Name)
			}
		}
	}
}

// wantLoadedOnce checks that the client has every item, that no two share a
// name or a file, and that it found no agent or skill that was not meant as one.
func wantLoadedOnce(t *testing.T, v Inventory, items []emit.Item) {
	t.Helper()
	loaded := map[model.Kind][]string{
		model.KindAgent: v.Agents, model.KindCommand: v.Commands, model.KindSkill: v.Skills, model.KindServer: v.Servers,
	}
	owners := map[string]emit.Item{}
	for _, item := range items {
		if !slices.Contains(loaded[item.Kind], item.Name) {
			t.Errorf("the client lacks the %s %s of %s", item.Kind, item.Name, item.Plugin)
		}
		if item.Kind == model.KindServer {
			continue // plugins may share an identical one
		}
		for _, key := range []string{string(item.Kind) + " " + item.Name, strings.ToLower(item.Path)} {
			if other, taken := owners[key]; taken {
				t.Errorf("%s and %s both have %s", other.Plugin, item.Plugin, key)
			}
			owners[key] = item
		}
	}
	for _, kind := range []model.Kind{model.KindAgent, model.KindSkill} {
		for _, name := range loaded[kind] {
			if _, ours := owners[string(kind)+" "+name]; !ours {
				t.Errorf("the client found a stray %s, %s", kind, name)
			}
		}
	}
}
