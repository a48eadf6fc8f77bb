// Command bench times whole ceconv processes beside their baselines: cp -r for
// a conversion, and an empty Go program for a hook. Run it from the repository's
// root; docs/performance.md has the method and the figures.
package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A bench holds what all the groups of timings share.
type bench struct {
	dir            string // scratch
	ceconv, empty  string // programs
	plugin, market string // inputs
	peers          []string
	earlier        string // another build, to compare the runtime with
	cpu            bool
}

func main() {
	var b bench
	flag.StringVar(&b.plugin, "plugin", "../shared/corpus/every-marketplace/plugins/compound-engineering", "the plugin's `folder`")
	flag.StringVar(&b.market, "marketplace", "../shared/corpus/wshobson-agents", "the marketplace's `folder`, with its plugins under plugins/")
	flag.Func("peer", "a `command` to time beside the plugin's conversion; {source} and {out} stand for the folders", func(command string) error {
		b.peers = append(b.peers, command)
		return nil
	})
	flag.StringVar(&b.earlier, "earlier", "", "the `path` of an earlier ceconv, to compare the hook runtime with")
	flag.BoolVar(&b.cpu, "cpu", false, "measure processor time, which a busy machine disturbs less")
	only := flag.String("only", "", "run only the groups whose name has this `text`")
	flag.Parse()
	if err := b.run(*only); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) run(only string) (err error) {
	if b.dir, err = os.MkdirTemp("", "ceconv-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	if err := b.prepare(); err != nil {
		return err
	}
	fmt.Println("| Work | Median | Ratio | Target | Memory |\n|---|--:|--:|--:|--:|")
	for _, g := range b.groups() {
		if !strings.Contains(g.name, only) {
			continue
		}
		if err := b.bringIn(g.inputs); err != nil {
			return err
		}
		rows, err := g.rows()
		if err == nil {
			err = b.measure(rows, g.rounds)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", g.name, err)
		}
	}
	return nil
}

// prepare builds both programs as a release is built.
func (b *bench) prepare() error {
	b.ceconv, b.empty = b.path("ceconv"), b.path("empty")
	if err := write(b.path("empty.go"), "package main\n\nfunc main() {}\n"); err != nil {
		return err
	}
	for program, source := range map[string]string{b.ceconv: "./cmd/ceconv", b.empty: b.path("empty.go")} {
		build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", program, source)
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
		if out, err := build.CombinedOutput(); err != nil {
			return fmt.Errorf("building %s: %w\n%s", source, err, out)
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
