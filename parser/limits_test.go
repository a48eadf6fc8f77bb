package parser_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/parser"
)

func TestFilesWithinTheirLimitsAddUp(t *testing.T) {
	const aliases = "---\na: &a [x,x,x,x,x,x,x,x]\nb: &b [*a,*a,*a,*a,*a,*a,*a,*a]\nc: &c [*b,*b,*b,*b,*b,*b,*b,*b]\nd: &d [*c,*c,*c,*c,*c,*c,*c,*c]\n"
	for name, text := range map[string]string{
		"agents/%d.md":   aliases + "---\n",
		"commands/%d.md": aliases + "e: [*d,*d,*d,*d,*d,*d,*d,*d]\n---\n",
		"hooks/%d.json":  `{"a": [` + strings.Repeat("1,", 5000) + `1]}`,
	} {
		plugin, declared := files{}, []string{}
		for i := range 120 {
			plugin[fmt.Sprintf(name, i)] = text
			declared = append(declared, fmt.Sprintf(`"./hooks/%d.json"`, i))
		}
		plugin[manifest] = `{"name": "p", "hooks": [` + strings.Join(declared, ",") + `]}`
		if _, err := parser.Load(plugin.fs(), parser.Options{}); err == nil || !strings.Contains(err.Error(), "500,000 values") {
			t.Errorf("%s: error %v", name, err)
		}
	}
}
