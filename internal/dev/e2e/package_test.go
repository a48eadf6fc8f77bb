package e2e

import (
	"reflect"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/runtimes"
	"github.com/ceconv/ceconv/internal/dev/testenv"
)

func TestClaudeCodeSeesNoPackage(t *testing.T) {
	t.Parallel()
	p, plugin := NewProject(t, Claude), testenv.Copy(t, starterFolder(t))
	p.OnPath()
	p.Add(plugin)
	look := func() []any {
		s := p.Start()
		defer s.Stop()
		v := s.Inventory()
		return []any{v.Agents, v.Commands, v.Offered, v.Rejected, p.succeed("claude", []string{"plugin", "validate", plugin})}
	}
	before := look()
	p.Ceconv("pack", plugin, "--runtime", runtimes.Folder(t))
	if after := look(); !p.Exists(plugin+"/package.json") || !reflect.DeepEqual(before, after) {
		t.Errorf("before: %q\nafter: %q", before, after)
	}
	Contains(t, p.succeed("claude", []string{"plugin", "validate", testenv.Root(t)}), "Validation passed")
}
