package e2e

import (
	"encoding/json"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/dev/runtimes"
	"github.com/ceconv/ceconv/model"
)

// packageURL is where the user's git finds the author's repository. It leads to a folder.
const packageURL = "https://example.invalid/author/package.git"

// Publish does what an author does for a release: it packs the plugin or marketplace in
// dir for the client's host, and commits. It returns the JSON that pack printed.
func (p *Project) Publish(dir string) string {
	p.t.Helper()
	if !p.Exists(dir + "/.git") {
		p.Git("-C", dir, "init", "--quiet", "--initial-branch=main")
		p.Git("-C", dir, "remote", "add", "origin", packageURL)
	}
	printed := p.Ceconv("pack", dir, "--to", p.Client.Host(), "--runtime", runtimes.Folder(p.t), "--json")
	p.Git("-C", dir, "-c", "core.compression=0", "add", "--all")
	p.Git("-C", dir, "commit", "--quiet", "--message=Release")
	return printed
}

// InstallPackage publishes dir, and then types the install lines that pack printed, as a
// user would. Later steps and commands may call the items by their short names.
func (p *Project) InstallPackage(dir string) string {
	p.t.Helper()
	printed := p.Publish(dir)
	var answer struct {
		Targets []struct {
			Install []string
			Plugins []struct{ Items []emit.Item }
		}
	}
	must(p.t, json.Unmarshal([]byte(printed), &answer))
	p.packed = map[model.Ref]string{}
	for _, plugin := range answer.Targets[0].Plugins {
		for _, item := range plugin.Items {
			name := item.Source.Name
			if item.Kind == model.KindAgent {
				name = name[strings.LastIndex(name, ":")+1:]
			}
			p.packed[model.Ref{Kind: item.Kind, Name: name}] = item.Name
		}
	}
	p.Git("config", "--global", "url."+dir+".insteadOf", packageURL)
	p.Git("config", "--global", "pack.compression", "0")
	// With no network, npm would wait long for its registry.
	p.succeed("env", []string{"npm_config_offline=true", "sh", "-ec", strings.Join(answer.Targets[0].Install, "\n")})
	return printed
}

// packedName returns what the installed package calls an item of one of these kinds.
func (p *Project) packedName(name string, kinds ...model.Kind) (string, bool) {
	for _, kind := range kinds {
		if packed, ok := p.packed[model.Ref{Kind: kind, Name: name}]; ok {
			return packed, true
		}
	}
	return name, false
}

// inPackage returns a step with the names of the installed package.
func (p *Project) inPackage(step Step) Step {
	switch step.Kind {
	case SkillStep:
		step.Target, step.Packed = p.packedName(step.Target, model.KindSkill)
	case DelegateStep:
		step.Target, step.Packed = p.packedName(step.Target, model.KindAgent)
	case MCPStep:
		step.Server, step.Packed = p.packedName(step.Server, model.KindServer)
	}
	return step
}
