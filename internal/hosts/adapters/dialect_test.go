package adapters

import "testing"

// The runtime calls these only for a hook whose text names a tool, which few tests have.
func TestEveryDialectNamesItsTools(t *testing.T) {
	for _, a := range All() {
		if d := a.Dialect(); d.ToolFor == nil || d.MCPTool == nil {
			t.Errorf("the dialect of %s lacks ToolFor or MCPTool", d.Host)
		}
	}
}
