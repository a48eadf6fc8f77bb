package ceconv_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/ceconv/ceconv"
	"github.com/ceconv/ceconv/model"
)

// Validate a plugin with the built-in rules and one of your own.
func ExampleConverter_Validate() {
	ctx := context.Background()
	dir, _ := os.Getwd()
	c := ceconv.New(ceconv.Config{Dir: dir})
	defer c.Close()

	src, err := c.Open(ctx, ceconv.Request{Source: "testdata/example"})
	if err != nil {
		log.Print(err)
		return
	}
	listsTools := ceconv.Rule{
		Name: "agent-lists-tools", Severity: model.Error,
		Why: "An agent with no list of tools may use all of them.",
		Fix: "Add a tools line to its header.",
		Check: func(p *model.Plugin, report func(model.Pos, string)) {
			for _, agent := range p.Agents {
				if agent.Tools == nil {
					report(agent.At, fmt.Sprintf("agent %q lists no tools", agent.Name))
				}
			}
		},
	}
	result, err := c.Validate(ctx, src, ceconv.ValidateOptions{Rules: []ceconv.Rule{listsTools}})
	if err != nil {
		log.Print(err)
		return
	}
	for _, f := range result.Findings {
		fmt.Printf("%s: %s [%s]\n", filepath.Base(f.File), f.What, f.Rule)
	}
	// Output:
	// critic.md: agent "critic" lists no tools [agent-lists-tools]
}

// Convert a plugin for Codex, and install it in a project.
func ExampleConverter_PlanInstall() {
	scratch, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(scratch)
	dir, _ := os.Getwd()

	// A real program passes os.Environ(), the user's home, and as the Runtime the
	// path of a ceconv program for the hooks to run through.
	c := ceconv.New(ceconv.Config{Dir: dir, Home: filepath.Join(scratch, "home")})
	defer c.Close()
	if err := install(context.Background(), c, "testdata/example", filepath.Join(scratch, "app")); err != nil {
		log.Print(err)
	}
	// Output:
	// Codex gets the agent critic
	// Codex gets the skill ship
	// shipper 1.0.0 is installed
}

func install(ctx context.Context, c *ceconv.Converter, source, project string) error {
	src, err := c.Open(ctx, ceconv.Request{Source: source})
	if err != nil {
		return err
	}
	places, err := c.Places(ceconv.Where{Hosts: []string{"codex"}, Output: project})
	if err != nil {
		return err
	}
	plan, err := c.PlanInstall(ctx, src, places, ceconv.Choices{}, ceconv.PlanOptions{})
	if err != nil {
		return err
	}
	defer plan.Close()
	for _, change := range plan.Changes { // nothing is written yet
		for _, item := range change.Plugins[0].Items {
			fmt.Println(change.Host.Title, "gets the", item.Kind, item.Name)
		}
	}
	if err := plan.Apply(ctx); err != nil {
		return err
	}
	installed, err := c.Status(ctx, places)
	for _, plugin := range installed {
		fmt.Println(plugin.Name, plugin.Version, "is installed")
	}
	return err
}
