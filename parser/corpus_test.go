package parser_test

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/testenv"
	"github.com/ceconv/ceconv/model"
	"github.com/ceconv/ceconv/parser"
)

func TestCorpusCounts(t *testing.T) {
	rows := strings.Split(strings.TrimSpace(testenv.ReadFile(t, testenv.Shared(t, "corpus", "plugins.tsv"))), "\n")[1:]
	if len(rows) != 174 {
		t.Fatalf("%d rows", len(rows))
	}
	wholes := map[string]*model.Source{}
	for _, row := range rows {
		name, want, _ := strings.Cut(row, "\t")
		repo, dir, _ := strings.Cut(name, "/")
		dir = path.Clean(dir)
		fsys := os.DirFS(testenv.Shared(t, "corpus", repo))
		if wholes[repo] == nil {
			wholes[repo] = load(t, fsys, parser.Options{})
		}
		ways := load(t, fsys, parser.Options{Dir: dir}).Plugins
		if len(ways) != 1 {
			t.Fatalf("%s: %d plugins", name, len(ways))
		}
		if i := slices.IndexFunc(wholes[repo].Plugins, func(p *model.Plugin) bool { return p.Dir == dir }); i >= 0 {
			ways = append(ways, wholes[repo].Plugins[i])
		} else if ways[0].Entry != nil {
			t.Errorf("%s is missing from its marketplace", name)
		}
		if len(ways[0].Extras) == 0 || ways[0].Manifest != nil { // else only its entry makes it a plugin
			alone := load(t, os.DirFS(testenv.Shared(t, "corpus", name)), parser.Options{Name: path.Base(name), Dir: "."})
			ways = append(ways, alone.Plugins...)
		}
		for _, p := range ways {
			got := fmt.Sprintf("%d\t%d\t%d\t%d\t%d", len(p.Agents), len(p.Commands), len(p.Skills), len(p.Hooks), len(p.MCPServers))
			if got != want {
				t.Errorf("%s: counts %q, want %q", name, got, want)
			}
		}
	}
	for repo, src := range wholes {
		for _, d := range src.Diagnostics {
			t.Logf("%s/%v", repo, d)
			if d.Severity == model.Error {
				t.Errorf("%s: %v", repo, d)
			}
		}
	}
}

func BenchmarkLoad(b *testing.B) {
	for _, dir := range []string{"every-marketplace/plugins/compound-engineering", "wshobson-agents"} {
		b.Run(path.Base(dir), func(b *testing.B) {
			fsys := os.DirFS(testenv.Shared(b, "corpus", dir))
			b.ReportAllocs()
			for b.Loop() {
				load(b, fsys, parser.Options{})
			}
		})
	}
}
