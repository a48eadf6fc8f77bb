// Command bench times whole ceconv processes beside an earlier commit's, and prints
// a table. Run it from the repository's root; docs/performance.md has the method
// and the figures.
package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/hosts"
)

// released is the commit of the last release.
const released = "bbbac5a"

// A bench holds what all the groups of timings share.
type bench struct {
	dir                    string // scratch
	ceconv, earlier, empty string // programs
	commit                 string // the earlier program's
	plugin, market         string // inputs
	peers                  []string
	cpu                    bool
	rounds                 int

	hosts        []emit.Host // those that plugins are converted for
	earlierHosts []emit.Host // those of them that the earlier program has
}

func main() {
	var b bench
	flag.StringVar(&b.plugin, "plugin", "../shared/corpus/every-marketplace/plugins/compound-engineering", "the plugin's `folder`")
	flag.StringVar(&b.market, "marketplace", "../shared/corpus/wshobson-agents", "the marketplace's `folder`, with its plugins under plugins/")
	flag.Func("peer", "a `command` to time beside the plugin's conversion; {source} and {out} stand for the folders", func(command string) error {
		b.peers = append(b.peers, command)
		return nil
	})
	flag.StringVar(&b.commit, "commit", released, "the `commit` to build and compare with")
	flag.BoolVar(&b.cpu, "cpu", false, "measure processor time, which a busy machine disturbs less")
	flag.IntVar(&b.rounds, "rounds", 0, "run each command at most this many `times`")
	only := flag.String("only", "", "run only the groups that match this `pattern`: plugin, marketplace, setup, pack, hooks, runtime, scale")
	flag.Parse()
	if err := b.run(*only); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) run(only string) error {
	chosen, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	if b.dir, err = os.MkdirTemp("", "ceconv-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	if err := b.build(); err != nil {
		return err
	}
	for _, h := range hosts.All() {
		if h.Verbatim {
			continue
		}
		b.hosts = append(b.hosts, h)
		if b.once(b.earlier, "status", "--to", h.Name, "-o", b.dir) == nil {
			b.earlierHosts = append(b.earlierHosts, h)
		}
	}
	if len(b.earlierHosts) == 0 {
		return fmt.Errorf("the commit %s has none of today's hosts; name another with -commit", b.commit)
	}
	fmt.Println(tableHead)
	for _, g := range b.groups() {
		if !chosen.MatchString(g.name) {
			continue
		}
		if err := b.bringIn(g.inputs); err != nil {
			return err
		}
		if b.rounds > 0 {
			g.rounds = min(g.rounds, b.rounds)
		}
		rows, err := g.rows()
		if err == nil {
			err = b.measure(rows, g.rounds)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", g.name, err)
		}
		for _, r := range rows {
			fmt.Println(r)
		}
	}
	return nil
}

// bringIn copies inputs to the disk that the output goes to, once each.
func (b *bench) bringIn(inputs []*string) error {
	for _, dir := range inputs {
		name := map[*string]string{&b.plugin: "plugin", &b.market: "marketplace"}[dir]
		if *dir == b.path(name) {
			continue
		}
		if err := os.CopyFS(b.path(name), os.DirFS(*dir)); err != nil {
			return fmt.Errorf("copying %s (name another with -%s): %w", *dir, name, err)
		}
		*dir = b.path(name)
	}
	return nil
}

func (b *bench) path(elem ...string) string { return filepath.Join(b.dir, filepath.Join(elem...)) }

func write(name, content string) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	return os.WriteFile(name, []byte(content), 0o666)
}
