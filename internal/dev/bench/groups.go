package main

import (
	"encoding/json"
	"errors"
	"os/exec"
	"strings"
)

// A group is a set of rows that are timed turn about.
type group struct {
	name   string
	rounds int
	rows   func() ([]*row, error)
	inputs []*string // the folders that it reads
}

func (b *bench) groups() []group {
	return []group{
		{"plugin", 101, b.pluginRows, []*string{&b.plugin}},
		{"marketplace", 15, b.marketplaceRows, []*string{&b.market}},
		{"scale", 11, b.scaleRows, []*string{&b.plugin, &b.market}},
		{"pack", 15, b.packRows, []*string{&b.plugin, &b.market}},
		{"hooks", 301, b.hookRows, nil},
		{"runtime", 151, b.runtimeRows, nil},
	}
}

var hosts = []string{"opencode", "codex"}

func (b *bench) convert(source, host, out string) []string {
	return []string{b.ceconv, "convert", "--to", host, "-o", out, source}
}

func (b *bench) pluginRows() ([]*row, error) {
	rows := []*row{{name: "`cp -r` of the plugin", argv: []string{"cp", "-r", b.plugin, "{out}"}}}
	for _, host := range hosts {
		rows = append(rows,
			&row{name: "Convert it to " + host, argv: b.convert(b.plugin, host, "{out}"), target: 3},
			// The round that warms the caches writes this destination.
			&row{name: "Again, with nothing changed", argv: b.convert(b.plugin, host, b.path("unchanged-"+host)), target: 2})
	}
	for _, peer := range b.peers {
		rows = append(rows, &row{name: "`" + peer + "`", argv: strings.Fields(strings.ReplaceAll(peer, "{source}", b.plugin))})
	}
	return rows, nil
}

func (b *bench) marketplaceRows() ([]*row, error) {
	rows := []*row{{name: "`cp -r` of the marketplace", argv: []string{"cp", "-r", b.market, "{out}"}}}
	for _, host := range hosts {
		rows = append(rows, &row{name: "Convert it to " + host, argv: b.convert(b.market, host, "{out}"), target: 2.5})
	}
	return append(rows, &row{name: "Validate it", argv: []string{b.ceconv, "validate", b.market}, target: 4, mayErr: true}), nil
}

func (b *bench) scaleRows() ([]*row, error) {
	many, err1 := b.manyPlugins()
	large, err2 := b.largePlugin()
	short, err3 := b.longBody(1)
	long, err4 := b.longBody(10)
	var rows []*row
	for _, pair := range [][4]string{
		{"The marketplace", b.market, "Ten times the plugins", many},
		{"The plugin", b.plugin, "Ten times the components", large},
		{"One long command", short, "Ten times the text", long},
	} {
		rows = append(rows,
			&row{name: pair[0] + ", to both hosts", argv: b.convert(pair[1], "all", "{out}"), base: len(rows)},
			&row{name: pair[2], argv: b.convert(pair[3], "all", "{out}"), base: len(rows), target: 12})
	}
	return rows, errors.Join(err1, err2, err3, err4)
}

// hookRows gives each built-in hook an everyday call on its first event.
func (b *bench) hookRows() ([]*row, error) {
	project := b.path("project")
	list, err := exec.Command(b.ceconv, "hook", "list").Output()
	rows := []*row{{name: "An empty Go program", argv: []string{b.empty}}}
	for line := range strings.Lines(string(list)) {
		words := strings.Fields(line)
		if len(words) < 2 || line[0] == ' ' {
			continue
		}
		input := map[string]any{
			"hook_event_name": strings.TrimSuffix(words[1], ","), "session_id": "s", "cwd": project, "prompt": "What does main do?",
			"source": "startup", "tool_name": "Bash", "tool_input": map[string]string{"command": "git status && go test ./..."},
		}
		switch {
		case strings.Contains(line, "Agent"):
			input["tool_name"], input["tool_input"] = "Agent", map[string]string{"subagent_type": "Explore", "prompt": "Find main."}
		case words[1] == "PostToolUse":
			input["tool_name"], input["tool_input"] = "Write", map[string]string{"file_path": project + "/main.go"}
		}
		stdin, _ := json.Marshal(input)
		rows = append(rows, &row{name: "`" + words[0] + "`", argv: []string{b.ceconv, "hook", words[0]}, dir: project, stdin: string(stdin), target: 2.5})
	}
	return rows, errors.Join(err, write(project+"/main.go", "package main\n"), write(project+"/.git/HEAD", "ref: refs/heads/main\n"))
}
