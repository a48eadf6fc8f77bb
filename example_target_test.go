package ceconv_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/ceconv/ceconv"
	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/rewrite"
	"github.com/ceconv/ceconv/model"
)

// acme is a target for a made-up host that reads plain Markdown files.
type acme struct{}

var dialect = &emit.Dialect{
	Title: "Acme", Dir: ".acme",
	Path: func(kind model.Kind, stem string) string { return string(kind) + "s/" + stem + "/README.md" },

	// Acme has a critic of its own, so the plugin's gets another name.
	Reserves: func(_ model.Kind, name string) bool { return name == "critic" },
	Tool:     func(claude string) string { return map[string]string{"Read": "view"}[claude] },
}

func (acme) Name() string { return "acme" }

func (acme) Items(p *model.Plugin, o emit.Options) []emit.Item { return rewrite.Items(dialect, p, o) }

func (acme) Emit(p *model.Plugin, o emit.Options) *emit.Bundle {
	return rewrite.Emit(dialect, p, o, func(t rewrite.Text) string { return "# " + t.Name + "\n" + t.Body })
}

// Add a host of your own. Its Layout lets PlanInstall, PlanUpdate and
// PlanUninstall work for it too.
func Example_target() {
	host := emit.Host{
		Name: "acme", Title: "Acme",
		Layout: emit.Layout{Project: ".acme", User: emit.UserRoot{Default: ".acme"}, Owned: []string{"agents", "commands", "skills"}},
		New:    func(emit.Settings) (emit.Target, error) { return acme{}, nil },
	}
	ctx := context.Background()
	dir, _ := os.Getwd()
	c := ceconv.New(ceconv.Config{Dir: dir, Hosts: []emit.Host{host}})
	defer c.Close()

	src, err := c.Open(ctx, ceconv.Request{Source: "testdata/example"})
	if err != nil {
		log.Print(err)
		return
	}
	converted, _, err := c.Convert(ctx, src, "acme", ceconv.Choices{})
	if err != nil {
		log.Print(err)
		return
	}
	for _, file := range converted[0].Bundle.Files {
		fmt.Print(file.Path, "\n", file.Content)
	}
	// Output:
	// agents/shipper-critic/README.md
	// # shipper-critic
	// Read the change with the view tool, and be harsh.
	// commands/ship/README.md
	// # ship
	// Have the `shipper-critic` agent look at the change, then push it.
}
