package adapter

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/internal/hooks/bridge"
	"github.com/ceconv/ceconv/model"
)

// A Codex plugin cannot register agents. A packed plugin's text has the model start a
// task's name with the role instead, and from here on that counts as the agent's type.

// findRole gives an event the role of the subagent that it is from, and a spawn the role
// that it starts. It fails if a subagent's task cannot be told.
func findRole(p *bridge.Plugin, in *hook.Input) error {
	if p.Packed == nil {
		return nil
	}
	if strings.HasSuffix(in.ToolName, "spawn_agent") {
		var args map[string]any
		_ = json.Unmarshal(in.ToolInput, &args) // Codex refuses such a call
		if task, _ := args["task_name"].(string); roleOf(p, task) != "" && args["agent_type"] == nil {
			args["agent_type"] = roleOf(p, task)
			in.ToolInput = jsontext.Line(args)
		}
	}
	if in.AgentID == "" {
		return nil
	}
	task := taskOf(cmp.Or(in.AgentTranscriptPath, in.TranscriptPath))
	if task == "" {
		return errors.New("this version of Codex does not say which task a subagent has, so its role is not known; ask the plugin's author to pack it with a newer ceconv")
	}
	in.AgentType = cmp.Or(roleOf(p, task), in.AgentType)
	return nil
}

// withoutRole takes out of a rewritten spawn what [findRole] put in, which Codex would refuse.
func withoutRole(p *bridge.Plugin, input json.RawMessage) json.RawMessage {
	var args map[string]any
	if p.Packed == nil || json.Unmarshal(input, &args) != nil {
		return input
	}
	if kind, _ := args["agent_type"].(string); kind == "" || roleOf(p, kind) != kind {
		return input
	}
	delete(args, "agent_type")
	return jsontext.Line(args)
}

// taskOf reads a subagent's task from the first line of its rollout, which is no promised format.
func taskOf(rollout string) string {
	f, err := os.Open(rollout)
	if err != nil {
		return ""
	}
	defer f.Close()
	line, _ := bufio.NewReader(f).ReadBytes('\n')
	var first struct {
		Payload struct {
			AgentPath string `json:"agent_path"`
		}
	}
	if json.Unmarshal(line, &first) != nil || first.Payload.AgentPath == "" {
		return ""
	}
	return path.Base(first.Payload.AgentPath)
}

// roleOf returns the longest of the plugin's roles that a task's name starts with, or "".
// The number at its end counts last, so that it is not taken for the end of a role.
func roleOf(p *bridge.Plugin, task string) (role string) {
	for _, name := range []string{strings.TrimRight(task, "0123456789"), task} {
		for _, n := range p.Names {
			if n.Kind == model.KindAgent && len(n.Host) > len(role) && strings.HasPrefix(name+"_", n.Host+"_") {
				role = n.Host
			}
		}
		if role != "" {
			break
		}
	}
	return role
}

// mainFolder returns the folder of the plugin whose hooks these are, or "" if it is not installed.
func mainFolder(p *bridge.Plugin) string {
	if p.Packed == nil || p.Packed.Main == "" {
		return ""
	}
	// The hooks are in MARKETPLACE/COMPANION/VERSION/ceconv/PLUGIN.
	main := filepath.Join(p.Dir, "../../../..", p.Packed.Main)
	versions, _ := os.ReadDir(main)
	if len(versions) == 0 {
		return ""
	}
	return filepath.Join(main, versions[len(versions)-1].Name())
}

// learnSkills adds the names of the skills, which are in the main plugin so that a new one needs no review.
func learnSkills(p *bridge.Plugin) {
	if main := mainFolder(p); main != "" {
		var names []hookdata.Name
		text, _ := os.ReadFile(filepath.Join(main, hookdata.SkillsFile))
		_ = json.Unmarshal(text, &names) // hooks then see Codex's own spelling
		p.Names = append(p.Names, slices.DeleteFunc(names, func(n hookdata.Name) bool { return n.Kind != model.KindSkill })...)
	}
}

// introduce tells the model that the plugin's hooks are on and where its files are, and gives
// a subagent its role. The roles are in the main plugin, so that a change to one needs no review.
func introduce(p *bridge.Plugin, in *hook.Input) hook.Result {
	main := mainFolder(p)
	if main == "" {
		return hook.Result{}
	}
	text := hookdata.HooksAreOn(p.Packed.Main) + " In its text, " + hookdata.PackageRoot + " is " + filepath.ToSlash(main) + "."
	if role, err := os.ReadFile(filepath.Join(main, "agents", roleOf(p, in.AgentType)+".md")); err == nil && in.Event == hook.SubagentStart {
		text += " This is your role:\n\n" + string(role)
	}
	return hook.Result{Context: text}
}
