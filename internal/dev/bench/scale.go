package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/ceconv/ceconv/emit"
)

// scaleRows time ten times each input against once.
func (b *bench) scaleRows() (rows []row, err error) {
	made := func(dir string, failure error) string {
		err = errors.Join(err, failure)
		return dir
	}
	add := func(name string, once, tenfold *command) {
		rows = append(rows, row{name: "Ten times " + name, work: tenfold, base: against("Once", once), target: 12})
	}
	toAll := func(source string) *command { return convert(b.ceconv, source, "all", "{out}") }

	add("the marketplace's plugins", toAll(b.market), toAll(made(b.manyPlugins())))
	add("the plugin's components", toAll(b.plugin), toAll(made(b.largePlugin())))
	add("the text in one command", toAll(made(b.longBody(1))), toAll(made(b.longBody(10))))
	few, many := made(b.brokenLinks(1)), made(b.brokenLinks(10))
	add("the broken links (4 MB), converted", toAll(few), toAll(many))
	add("the broken links (4 MB), validated", validate(b.ceconv, few), validate(b.ceconv, many))

	server := b.path("server")
	err = errors.Join(err, write(server+"/.claude-plugin/plugin.json", `{"name": "server", "mcpServers": {"one": {"command": "true"}}}`))
	for _, h := range b.hosts {
		for _, config := range h.Layout.Configs {
			if strings.HasSuffix(config.Name, ".toml") {
				add("the tables in `"+config.Name+"` (15,000)", b.amongTables(server, h, config, 1500), b.amongTables(server, h, config, 15000))
			}
		}
	}
	return rows, err
}

// amongTables converts a plugin into a config file that already has that many tables.
func (b *bench) amongTables(source string, h emit.Host, config emit.Config, tables int) *command {
	var text strings.Builder
	for i := range tables {
		fmt.Fprintf(&text, "[projects.\"/home/dev/p%d\"]\ntrust_level = \"trusted\"\n\n", i)
	}
	c := convert(b.ceconv, source, h.Name, "{out}")
	c.prepare = func(out string) error { return write(filepath.Join(out, h.Layout.Project, config.Name), text.String()) }
	return c
}
