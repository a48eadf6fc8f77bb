package bridge

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ceconv/ceconv/model"
)

// Version is the version of all that converted hooks say to the runtime: the
// data file, the words of a Codex hook's line, and the OpenCode shim's messages.
const Version = 1

// DataFile is the name of a plugin's [Data], in its folder in the host's root.
const DataFile = "hooks.json"

// Data is what the runtime must know of a converted plugin.
type Data struct {
	Version int    `json:"version"`
	Plugin  string `json:"plugin"`
	Project bool   `json:"project"` // it is installed in a project, not in the user's config

	Handlers []Handler         `json:"handlers,omitempty"` // in Codex each is on its hook's line instead
	Limits   []Limit           `json:"limits,omitempty"`
	Env      map[string]string `json:"env,omitempty"` // the plugin's settings; "${NAME}" expands
	Names    []Name            `json:"names,omitempty"`
}

// A Name is what the host and Claude Code call one item. A command counts as a skill.
type Name struct {
	Kind   model.Kind `json:"kind"`
	Host   string     `json:"host"`
	Claude string     `json:"claude"`
}

// A Limit holds the tools of an agent, for a host that does not enforce them.
type Limit struct {
	Agent      string   `json:"agent_type"` // the host's name
	Tools      []string `json:"tools"`      // nil means every tool
	Disallowed []string `json:"disallowedTools,omitempty"`
}

// NoShell is the [Handler.Shell] of a command that runs as it is, with its Args.
const NoShell = "none"

// A Handler is one command to run, or one address to call, on an event.
type Handler struct {
	Event     string  `json:"event"`
	Matcher   string  `json:"matcher,omitempty"`
	If        string  `json:"if,omitempty"`
	Timeout   float64 `json:"timeout,omitempty"`
	Async     bool    `json:"async,omitempty"`
	OnFailure string  `json:"onFailure,omitempty"`

	Shell   string   `json:"shell,omitempty"`
	Command string   `json:"command,omitempty"`
	Args    []string `json:"args,omitempty"`

	URL            string            `json:"url,omitempty"`
	Headers        map[string]string `json:"headers,omitempty"`
	AllowedEnvVars []string          `json:"allowedEnvVars,omitempty"`

	// Tools is an expression for the host's tools that Matcher may select. The
	// shim goes by it where it cannot, or need not, ask the runtime.
	Tools string `json:"tools,omitempty"`
}

// Words returns the handler as "key=value" words. They go on the line that a
// Codex user reviews, so that what was reviewed is what runs.
func (h Handler) Words() []string {
	var words []string
	add := func(key string, values ...string) {
		for _, value := range values {
			if value != "" || key == "arg" {
				words = append(words, key+"="+value)
			}
		}
	}
	add("event", h.Event)
	add("matcher", h.Matcher)
	add("if", h.If)
	if h.Timeout > 0 {
		add("timeout", strconv.FormatFloat(h.Timeout, 'f', -1, 64))
	}
	if h.Async {
		add("async", "true")
	}
	add("onFailure", h.OnFailure)
	add("shell", h.Shell)
	add("command", h.Command)
	add("arg", h.Args...)
	add("url", h.URL)
	for _, name := range slices.Sorted(maps.Keys(h.Headers)) {
		add("header", name+":"+h.Headers[name])
	}
	add("allowedEnvVar", h.AllowedEnvVars...)
	return words
}

// parseWords undoes [Handler.Words]. On an error the handler has all that could
// be read, so that its onFailure still applies.
func parseWords(words []string) (h Handler, err error) {
	texts := map[string]*string{"event": &h.Event, "matcher": &h.Matcher, "if": &h.If,
		"onFailure": &h.OnFailure, "shell": &h.Shell, "command": &h.Command, "url": &h.URL}
	h.Headers = map[string]string{}
	for _, word := range words {
		switch key, value, _ := strings.Cut(word, "="); key {
		case "timeout":
			h.Timeout, _ = strconv.ParseFloat(value, 64)
		case "async":
			h.Async = value == "true"
		case "arg":
			h.Args = append(h.Args, value)
		case "header":
			name, text, _ := strings.Cut(value, ":")
			h.Headers[name] = text
		case "allowedEnvVar":
			h.AllowedEnvVars = append(h.AllowedEnvVars, value)
		default:
			if text := texts[key]; text != nil {
				*text = value
			} else {
				err = fmt.Errorf("its line has the unknown word %q; install a newer ceconv", key)
			}
		}
	}
	return h, err
}

// String returns what the handler runs or calls.
func (h Handler) String() string {
	return strings.Join(append([]string{h.URL + h.Command}, h.Args...), " ")
}

// A plugin is a converted plugin on this machine.
type plugin struct {
	Data
	dir string // its folder in the host's root
}

// load reads the plugin in dir. On an error the plugin has at least a name.
func load(dir string) (*plugin, error) {
	p := &plugin{dir: filepath.Clean(dir), Data: Data{Plugin: filepath.Base(dir)}}
	path := filepath.Join(dir, DataFile)
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &p.Data)
	}
	switch {
	case p.Version > Version:
		return p, tooNew(path, strconv.Itoa(p.Version))
	case err != nil:
		return p, fmt.Errorf("%s cannot be read (%w); convert the plugin again", path, err)
	}
	return p, nil
}

func tooNew(what, version string) error {
	return fmt.Errorf("%s is in format %s, and this ceconv reads up to %d; install a newer ceconv", what, version, Version)
}
