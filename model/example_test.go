package model_test

import (
	"fmt"
	"log"
	"testing/fstest"

	"github.com/ceconv/ceconv/model"
	"github.com/ceconv/ceconv/parser"
)

// kit stands for os.DirFS("path/to/plugin").
var kit = fstest.MapFS{
	".claude-plugin/plugin.json": {Data: []byte(`{"name": "kit", "version": "1.0.0"}`)},
	"agents/review/security.md": {Data: []byte(`---
description: Finds security faults
tools: Read, Grep
team: platform
---
List each fault.
`)},
	"commands/ship.md": {Data: []byte(`---
description: "Ship a "finished" branch"
disable-model-invocation: true
---
Task security(the diff), then push $ARGUMENTS.
`)},
}

// Load a plugin and walk its components.
func Example() {
	source, err := parser.Load(kit, parser.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, plugin := range source.Plugins {
		fmt.Println(plugin.Name, plugin.Version)
		for _, agent := range plugin.Agents {
			fmt.Println(agent.Ref(), "may use", agent.Tools)
		}
		for _, command := range plugin.Commands {
			fmt.Println(command.Ref(), "is for the user only:", command.UserOnly)
		}
	}
	// Output:
	// kit 1.0.0
	// agent/review:security may use [Read Grep]
	// command/ship is for the user only: true
}

// A header keeps the keys that ceconv does not know, each with its place.
func ExampleFields_Get() {
	source, err := parser.Load(kit, parser.Options{})
	if err != nil {
		log.Fatal(err)
	}
	if team, ok := source.Plugins[0].Agents[0].Header.Get("team"); ok {
		fmt.Println(team.Value, "at", team.At)
	}
	// Output: platform at agents/review/security.md:4
}

// A header that Claude Code would drop is recovered, with a warning.
func ExampleDiagnostic() {
	source, err := parser.Load(kit, parser.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, d := range source.Diagnostics {
		if d.Severity == model.Warning {
			fmt.Println(d.Rule, "at", d.Pos)
		}
	}
	fmt.Println(source.Plugins[0].Commands[0].Description)
	// Output:
	// header-lost at commands/ship.md:2
	// Ship a "finished" branch
}

// Spans mark each place in a body that means something to Claude Code.
func ExampleSpan() {
	source, err := parser.Load(kit, parser.Options{})
	if err != nil {
		log.Fatal(err)
	}
	body := source.Plugins[0].Commands[0].Body
	for _, span := range body.Spans {
		text := body.Content[span.Start:span.End]
		if span.Kind == model.SpanCall {
			fmt.Printf("line %d: %q calls %s\n", span.Line, text, span.Target)
		}
	}
	// Output: line 5: "Task security" calls agent/review:security
}
