package header

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/base/bom"
	"github.com/ceconv/ceconv/model"
)

type clientCase struct {
	Name, Text string
	Lost       bool `json:"yaml_lost"`
	Fields     map[string]any
	Body       *string
}

func clientCases(t testing.TB) []clientCase {
	data, err := os.ReadFile("testdata/frontmatter-cases.json")
	if err != nil {
		t.Fatal(err)
	}
	var cases []clientCase
	if err := json.Unmarshal(data, &cases); err != nil || len(cases) != 49 {
		t.Fatalf("%d cases: %v", len(cases), err)
	}
	return cases
}

// effective returns a field as the cases record it.
func effective(h Header, key string) any {
	f, present := h.Fields.Get(key)
	var text string
	switch key {
	case "disable-model-invocation":
		return Bool(f.Value)
	case "user-invocable":
		return !present || Bool(f.Value)
	case "tools":
		var list []any
		for _, tool := range List(f.Value) {
			list = append(list, tool)
		}
		return list
	case "argument-hint":
		text = Hint(f.Value)
	default:
		text = Text(f.Value)
	}
	if text == "" {
		return nil
	}
	return text
}

func TestClientCases(t *testing.T) {
	meant := map[string]map[string]any{
		"example-unindented": {
			"description":              "Reviews code. Examples:\n\n<example>\nContext: a diff is ready\nuser: \"review it\"\nassistant: \"On it\"\n</example>",
			"disable-model-invocation": true,
		},
		"example-indented": {
			"description":   "Reviews code. Examples:\n<example>\nContext: a diff is ready\nuser: \"review it\"\n</example>",
			"argument-hint": "x",
		},
		"repair-folded":        {"description": "One two", "argument-hint": "[a] [b]"},
		"repair-continued":     {"description": "Use when: x and more"},
		"repair-nested":        {"description": "D"},
		"repair-digit-key":     {"description": "D", "key2": "a: b"},
		"inner-quotes":         {"description": `Say "hi" first`},
		"bad-escape":           {"description": `Match \d digits`},
		"trailing-colon":       {"description": "Steps:", "argument-hint": "x"},
		"no-space-after-colon": {"description": "Tight", "argument-hint": "x"},
		"dashes-in-value":      {"description": "Before --- after", "argument-hint": "x"},
	}
	for _, c := range clientCases(t) {
		t.Run(c.Name, func(t *testing.T) {
			h, err := Read("f.md", c.Text)
			if err != nil {
				t.Fatal(err)
			}
			want, recovered := meant[c.Name]
			if (h.Fault == Lost) != c.Lost || (h.Fault == Lost || h.Fault == Cut) != recovered {
				t.Errorf("fault = %d", h.Fault)
			}
			if recovered {
				c.Fields, c.Body = want, new("Body.\n")
			}
			for key, want := range c.Fields {
				if got := effective(h, key); !reflect.DeepEqual(got, want) {
					t.Errorf("%s = %#v, want %#v", key, got, want)
				}
			}
			if c.Body != nil && h.Body != *c.Body {
				t.Errorf("body = %q, want %q", h.Body, *c.Body)
			}
		})
	}
}

func TestFaults(t *testing.T) {
	for _, c := range []struct {
		name, text string
		fault      Fault
		line       int
		fields     string
	}{
		{"a key inside an example is text", "---\ndescription: Use:\n<example>\ntools: Bash\n</example>\ntools: Read\n---\n",
			Lost, 2, "description:2 tools:6"},
		{"the broken value is blamed", "---\nname: a\ndescription: >\n  b\ncolor: \"a\"b\"\n---\n", Lost, 5, "name:2 description:3 color:5"},
		{"rule in a block", "---\ndescription: |\n  a\n  ---\n  b\nmodel: opus\n---\nBody", Cut, 4, "description:2 model:6"},
		{"indented closing fence", "---\nmodel: opus\n  ---\nBody\n\n---\nMore", None, 0, "model:2"},
		{"late", "\n<!-- c -->\n---\nmodel: opus\n---\n", Late, 3, ""},
		{"unclosed", "---\nmodel: opus\nBody", Unclosed, 1, ""},
		{"a rule is no header", "\n---\n\n# Title\n", None, 0, ""},
	} {
		for _, text := range []string{c.text, bom.Mark + strings.ReplaceAll(c.text, "\n", "\r\n")} {
			h, err := Read("f.md", text)
			var fields []string
			for _, f := range h.Fields {
				fields = append(fields, fmt.Sprintf("%s:%d", f.Key, f.At.Line))
			}
			if got := strings.Join(fields, " "); err != nil || h.Fault != c.fault || h.FaultLine != c.line || got != c.fields {
				t.Errorf("%s: fault %d on line %d, fields %q, error %v", c.name, h.Fault, h.FaultLine, got, err)
			}
		}
	}
}

func TestLimits(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := 1; i < 40; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	for block, want := range map[string]error{
		strings.Repeat("k: v\n", 1001): errKeys,
		bomb:                           errAliases,
		"a: &a [*a]\n":                 errDepth,
		"a: " + strings.Repeat("[", 70) + strings.Repeat("]", 70) + "\n": errDepth,
		"a: " + strings.Repeat("[", 50000) + "\n":                        errDepth,
		"a: [" + strings.Repeat("1,", 1<<20) + "]\n":                     errSize,
		"a: &a [x]\nb: *a\n":                                             nil,
	} {
		if _, err := Read("f.md", "---\n"+block+"---\n"); !errors.Is(err, want) {
			t.Errorf("%.20q: error %v, want %v", block, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range clientCases(f) {
		f.Add(c.Text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		h, err := Read("f.md", text)
		if err != nil {
			return
		}
		if !strings.HasSuffix(text, h.Body) || h.BodyLine != 1+strings.Count(text[:len(text)-len(h.Body)], "\n") {
			t.Fatalf("body %q on line %d", h.Body, h.BodyLine)
		}
		if _, err := json.Marshal(h.Fields); err != nil {
			t.Fatal(err)
		}
		if mended := Mend(text); mended != text {
			if after, _ := Read("f.md", mended); after.Fault != None || after.Body != h.Body {
				t.Fatalf("mended to %q", mended)
			}
		}
		block := text[h.Start:h.End]
		if fast, ok := decodeSimple(block, model.Pos{}); ok && len(fast) > 0 && len(block) <= maxYAML {
			if slow, err := decode(block, model.Pos{}); err != nil || !reflect.DeepEqual(fast, slow) {
				t.Fatalf("the fast path gives %#v, YAML gives %#v, %v", fast, slow, err)
			}
		}
	})
}
