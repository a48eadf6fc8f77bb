package pi

import (
	"bufio"
	"cmp"
	"context"
	_ "embed" // for the pin
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/internal/checkup"
	"github.com/ceconv/ceconv/internal/base/bom"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/model"
)

//go:embed driver/npm-package
var tested string

func health() emit.Health {
	return emit.Health{Program: "pi", Tested: tested, Look: look, Hidden: hidden, Ask: ask}
}

func look(v emit.Visit) (trusted bool, problems []emit.Problem) {
	trusted = true
	for _, s := range v.Sites {
		if problems = append(problems, hidden(s)...); s.Project == "" {
			continue
		}
		problem := func(rule, what, why, fix string) {
			problems = append(problems, s.Problem(checkup.Blocking(s, rule, what, why, fix), nil)...)
		}
		if !trusts(v.UserRoot, filename.Real(s.Project)) {
			trusted = false
			problem("project-untrusted", "Pi does not trust this project",
				"Until you trust it, Pi loads nothing from .pi, and pi --print does not say so.",
				"Start pi in the project and trust it when asked, or run /trust there.")
		}
		if !filename.Same(v.Dir, s.Project) {
			problem("folder-unloaded", "Pi loads nothing from this folder when it starts in "+v.Dir,
				"Pi looks for .pi only in the folder where it starts.",
				"Start Pi in "+s.Project+", or install the plugins for all projects with ceconv install.")
		}
	}
	return trusted, problems
}

// trusts goes by the user's answer for the nearest folder, or else by their default.
func trusts(userRoot, dir string) bool {
	var answers map[string]*bool
	var settings struct{ DefaultProjectTrust string }
	for name, into := range map[string]any{"trust.json": &answers, "settings.json": &settings} {
		text, _ := os.ReadFile(filepath.Join(userRoot, name))
		_ = json.Unmarshal(bom.Trim(text), into) // what is missing or damaged trusts nothing
	}
	for ; answers[dir] == nil; dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return settings.DefaultProjectTrust == "always"
		}
	}
	return *answers[dir]
}

// ask starts Pi with no servers. CECONV_INSPECT has the extension list its agents
// and servers, and run no hook.
func ask(ctx context.Context, v emit.Visit) (emit.Loaded, error) {
	version, err := v.Command(ctx, "--version").Output()
	if err != nil {
		return emit.Loaded{}, errors.New("pi --version fails; Pi needs Node.js 22.19 or later")
	}
	var printed strings.Builder
	cmd := v.Command(ctx, "--mode", "rpc", "--no-session", "--no-mcp", "--offline")
	cmd.Env, cmd.Stderr = append(cmd.Env, "CECONV_INSPECT=1"), &printed
	stdin, err1 := cmd.StdinPipe()
	stdout, err2 := cmd.StdoutPipe()
	if err := errors.Join(err1, err2); err != nil {
		return emit.Loaded{}, err
	} else if err := cmd.Start(); err != nil {
		return emit.Loaded{}, err
	}
	_, _ = io.WriteString(stdin, `{"type": "get_commands"}`+"\n") // a Pi that has ended says why
	loaded, serving, answered := readAccount(stdout)
	stdin.Close()
	err = cmd.Wait()
	switch {
	case !answered && strings.Contains(printed.String(), "Failed to load extension"):
		return checkup.Refused(v, "Pi", printed.String()), nil
	case !answered:
		return emit.Loaded{}, checkup.Silent(printed.String(), cmp.Or(ctx.Err(), err, io.ErrUnexpectedEOF))
	}
	loaded.Version = strings.TrimSpace(string(version))
	_, loaded.Problems = look(v)
	loaded.Problems = unserved(v, loaded, serving)
	return loaded, nil
}

// readAccount reads what Pi prints, up to its list of commands. serving holds the
// folders of the plugins that the extension answers for.
func readAccount(stdout io.Reader) (loaded emit.Loaded, serving []string, answered bool) {
	loaded.Names = map[model.Kind][]string{model.KindAgent: nil, model.KindCommand: nil, model.KindSkill: nil, model.KindServer: nil}
	for lines := bufio.NewReader(stdout); !answered; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			break
		}
		var record struct {
			Type, Message, Error string
			Data                 struct{ Commands []struct{ Name string } }
		}
		var account struct {
			Ceconv  map[model.Kind][]string
			Plugins []string
		}
		_ = json.Unmarshal(line, &record) // other extensions may print anything
		if json.Unmarshal([]byte(record.Message), &account) == nil {
			maps.Copy(loaded.Names, account.Ceconv)
			serving = append(serving, account.Plugins...)
		} else if text := record.Message + record.Error; text != "" {
			loaded.Complaints = append(loaded.Complaints, text)
		}
		for _, command := range record.Data.Commands {
			kind := model.KindCommand
			name, isSkill := strings.CutPrefix(command.Name, "skill:")
			if isSkill {
				kind = model.KindSkill
			}
			loaded.Names[kind] = append(loaded.Names[kind], name)
		}
		answered = record.Type == "response"
	}
	return loaded, serving, answered
}

// unserved returns the problems of the plugins that the extension complains of, or does not
// answer for. What the files show is the best reason, but Pi's answer outranks it.
func unserved(v emit.Visit, loaded emit.Loaded, serving []string) (problems []emit.Problem) {
	for _, s := range v.Sites {
		for _, r := range s.Plugins {
			dir := filepath.Join(filename.Real(s.Root), layout.Plugin(r.Name))
			complaint := slices.IndexFunc(loaded.Complaints, func(said string) bool {
				return strings.Contains(said, dir+" ") || strings.Contains(said, dir+string(filepath.Separator)) || strings.Contains(said, "ceconv-code-")
			})
			if complaint < 0 && (!slices.Contains(r.Files, loaderPath(r.Name)) || slices.ContainsFunc(serving, func(d string) bool { return filename.Same(d, dir) })) {
				continue
			}
			p := emit.Problem{Root: s.Root, Plugins: []string{r.Name}, Hooks: complaint < 0, Parts: true, Diagnostic: model.Diagnostic{
				Rule: "not-loaded", Severity: model.Error, Pos: model.Pos{File: dir},
				What: "Pi does not load the extension of the plugin " + r.Name,
				Why:  "Pi gave no reason. Without it, the plugin has no hooks, agents, commands or servers.",
				Fix:  "See whether pi config lists it as on. If it does, run ceconv update --force (in a project, with -o .).",
			}}
			if complaint >= 0 {
				p.Why, p.Fix = checkup.Because("Pi", loaded.Complaints[complaint]), "Run ceconv update --force (in a project, with -o .)."
			}
			found := len(problems)
			for _, seen := range loaded.Problems {
				if seen.Root == s.Root && slices.Contains(seen.Plugins, r.Name) {
					seen.Plugins = p.Plugins
					problems = append(problems, seen)
				}
			}
			if len(problems) == found {
				problems = append(problems, p)
			}
		}
	}
	return problems
}
