package model_test

import (
	"fmt"
	"log"
	"testing/fstest"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/codex"
	"github.com/ceconv/ceconv/parser"
)

// An emitter turns the model into files, and says what it could not carry.
func Example_emit() {
	source, err := parser.Load(fstest.MapFS{
		"agents/critic.md": {Data: []byte("---\ndescription: Finds weak points.\nmodel: opus\n---\nBe harsh.\n")},
		"commands/ship.md": {Data: []byte("---\ndescription: Ship it\n---\nPush the branch.\n")},
	}, parser.Options{Name: "kit"})
	if err != nil {
		log.Fatal(err)
	}

	bundle := codex.Target{}.Emit(source.Plugins[0], emit.Options{})
	for _, file := range bundle.Files {
		fmt.Println(file.Path)
	}
	for _, d := range bundle.Diagnostics {
		fmt.Println(d.Severity, d)
	}
	// Output:
	// agents/critic.toml
	// skills/ship/SKILL.md
	// skills/ship/agents/openai.yaml
	// note .: the model in Codex sees only the names of commands and skills, so start them yourself with $NAME
	// warning agents/critic.md:3: agent "critic" will use the session's model, not opus
}
