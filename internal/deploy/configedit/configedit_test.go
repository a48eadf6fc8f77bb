package configedit

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"github.com/ceconv/ceconv/internal/base/bom"
)

const server = `{"command": "node", "args": ["a.js"], "env": {"K": "v"}, "timeout": 5}`

// samples are config files as people write them. Each is also tried with a
// BOM, with CRLF and with no final line break.
func samples() map[string][]string {
	base := map[string][]string{
		"c.json": {
			"", "\n", "// nothing yet\n", "{}\n", "{ }\n", "{\n}\n", "{\n\n}\n", "{\n  // later\n}\n", "{ /* later */ }\n",
			`{"a":1}` + "\n", `{ "a": 1, }` + "\n", `{"mcp":{}}` + "\n", `{"mcp": {"x": {}} /* end */ }` + "\n",
			"{\n\t\"mcp\": {},\n\t\"a\": 1  \n}\n", "{\n  \"mcp\": {\n  }\n}\n// the end\n", "{ // first\n  \"a\": 1 }\n",
			"{\n    \"mcp\": {\n        \"x\": 1 // why \n        // \"y\": 2\n\n    }\n}\n",
			"// top\n{\n  \"mcp\": {\n    \"x\": {\"url\": \"https://a//b\"} , /* c */\n  },\n  \"z\": [1,],// last\n}\n",
			"{\n  \"mcp\": {\"old\": 1},\n  \"m\\u0063p\": {\"new\": 1}\n}\n",
			"{ \"mcp\": {\n}}\n",
		},
		"c.toml": {
			"", "\n", "# nothing yet\n", "a = 1\n", "a = 1 # why\n\n\n", "[mcp]\n", "mcp = {}\n", "mcp = { } # none\n",
			"mcp = { x = { url = 'u' } }\n[other]\n", "mcp = {\n  x.url = 'u', # c\n}\n", "mcp.x.url = 'u'\nb = nan\n",
			"\"mcp\" . 'x y' = {url = 'u'}\n", "[mcp]\nx = { url = 'u' }\n\n[[list]]\nwhen = 2020-01-01T00:00:00Z\n",
			"[ mcp.\"x]\" ] # c\nargs = [\n  'a', # one\n]\n[mcp.'x]'.env]\n  K = '''\n[mcp.p0]\n'''\n# [mcp.p1]\n",
		},
		".gitignore": {"", "\n", "a\n", "# c\na\n\n"},
	}
	for name, texts := range base {
		for _, text := range texts {
			base[name] = append(base[name], bom.Mark+text, strings.ReplaceAll(text, "\n", "\r\n"), strings.TrimSuffix(text, "\n"))
		}
	}
	return base
}

func edit(t *testing.T, name, text string, change func(Document)) string {
	t.Helper()
	doc, err := Parse(name, []byte(text))
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	change(doc)
	data, err := doc.Bytes()
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return string(data)
}

// roundTrip sets three values and deletes them in a random order, parsing the
// text anew at each step as separate runs do.
func roundTrip(t *testing.T, name, start string, random *rand.Rand) {
	t.Helper()
	doc, err := Parse(name, []byte(start))
	if err != nil {
		return
	}
	parent := []string{"mcp"}
	if name == ".gitignore" {
		parent = nil
	}
	keys := [][]string{append(parent[:len(parent):len(parent)], "p0"), append(parent[:len(parent):len(parent)], "p1"), append(parent, `p "2".é`)}
	hadTop, hadParent := doc.Has(nil), doc.Has(parent)
	if slices.ContainsFunc(keys, doc.Has) || errors.Is(doc.Set(keys[0], []byte(server)), ErrNoPlace) {
		return
	}
	text := start
	for _, key := range append(keys, keys[1]) {
		text = edit(t, name, text, func(d Document) {
			if err := d.Set(key, []byte(server)); err != nil {
				t.Fatalf("%q: %v", text, err)
			}
		})
	}
	if crlf := strings.Count(start, "\r\n"); crlf > 0 && crlf == strings.Count(start, "\n") && strings.Count(text, "\r\n") != strings.Count(text, "\n") {
		t.Errorf("line ends are mixed in %q", text)
	}
	full := text
	for _, i := range random.Perm(len(keys)) {
		text = edit(t, name, text, func(d Document) {
			if value, ok := d.Get(keys[i]); !ok || value.Commented {
				t.Fatalf("%q in %q: got %+v, %v", keys[i], text, value, ok)
			}
			d.Delete(keys[i])
			if !hadParent {
				d.Prune(parent)
			}
			if !hadTop {
				d.Prune(nil)
			}
		})
	}
	if text != start {
		t.Errorf("%s\nfrom %q\nby   %q\ngot  %q", name, start, full, text)
	}
}

func TestDeleteUndoesSet(t *testing.T) {
	for name, texts := range samples() {
		for _, text := range texts {
			if _, err := Parse(name, []byte(text)); err != nil {
				t.Errorf("%q: %v", text, err)
			}
			for seed := range uint64(8) {
				roundTrip(t, name, text, rand.New(rand.NewPCG(seed, 0)))
			}
		}
	}
}

func FuzzMerge(f *testing.F) {
	names := []string{"c.json", "c.toml", ".gitignore"}
	for kind, name := range names {
		for _, text := range samples()[name] {
			f.Add(uint8(kind), text, uint64(len(text)))
		}
	}
	f.Fuzz(func(t *testing.T, kind uint8, text string, seed uint64) {
		roundTrip(t, names[int(kind)%len(names)], text, rand.New(rand.NewPCG(seed, 0)))
	})
}

func TestSetFollowsTheLayout(t *testing.T) {
	for _, c := range []struct{ name, before, value, want string }{
		{"c.json", "", `{"a":"\u007benv:X}<"}`, "{\n  \"mcp\": {\n    \"new\": {\n      \"a\": \"\\u007benv:X}<\"\n    }\n  }\n}\n"},
		{"c.json", "{\n\t\"mcp\": {\n\t\t\"x\": 1, // mine\n\t},\n}", `[1]`, "{\n\t\"mcp\": {\n\t\t\"x\": 1, // mine\n\t\t\"new\": [\n\t\t\t1\n\t\t],\n\t},\n}"},
		{"c.json", `{"a": 1}`, `{"b": 2}`, `{"a": 1, "mcp": {"new": {"b":2}}}`},
		{"c.toml", "a = 1 # mine\n", server, "a = 1 # mine\n\n[mcp.new]\nargs = ['a.js']\ncommand = 'node'\nenv = {K = 'v'}\ntimeout = 5\n"},
		{"c.toml", "[mcp.new]\na = 1\n[mcp.new.env]\nK = 'v'\n\n# mine\n[z]\n", `{"b":2}`, "[mcp.new]\nb = 2\n\n# mine\n[z]\n"},
		{"c.toml", "mcp = { x = {} }\n", `{"b":2}`, "mcp = { x = {}, new = {b = 2} }\n"},
	} {
		got := edit(t, c.name, c.before, func(d Document) {
			if err := d.Set([]string{"mcp", "new"}, json.RawMessage(c.value)); err != nil {
				t.Error(err)
			}
		})
		if got != c.want {
			t.Errorf("from %q\ngot  %q\nwant %q", c.before, got, c.want)
		}
	}
}

func TestDeleteKeepsWhatTheUserPutAround(t *testing.T) {
	for _, c := range []struct{ name, before, want string }{
		{"c.json", "{\"mcp\": {\n  \"a\": 1, // mine\n  \"x\": 2 }}", "{\"mcp\": {\n  \"a\": 1 // mine\n   }}"},
		{"c.json", "{\"mcp\": {\n  // above\n  \"x\" /* in */ : 2, // beside\n  \"b\": 1\n}}", "{\"mcp\": {\n  // above\n   /* in */  // beside\n  \"b\": 1\n}}"},
		{"c.toml", "# above\n[mcp.x]\na = 1\n\n# mine\n[b]\n[mcp.x.env]\nK = 'v'\n", "# above\n\n# mine\n[b]\n"},
		{"c.toml", "[mcp]\nx.a = 1\ny = {}\nx.b = 2\n", "[mcp]\ny = {}\n"},
	} {
		if got := edit(t, c.name, c.before, func(d Document) { d.Delete([]string{"mcp", "x"}) }); got != c.want {
			t.Errorf("from %q\ngot  %q\nwant %q", c.before, got, c.want)
		}
	}
}

func TestCommentsInsideAValueAreSeen(t *testing.T) {
	for text, want := range map[string]bool{
		"{\"x\": {\"a\": [1 /* c */]}}":    true,
		"{\"x\": {\"a\": 1, // c\n}}":      true,
		"{/* c */ \"x\": {\"a\": \"//\"}}": false,
		"[x] # c\na = 1\n":                 true,
		"[x]\na = 1 # c\n":                 true,
		"[x]\na = [\n1, # c\n]\n":          true,
		"# c\n[x]\na = '''\n#'''\n# c\n":   false,
	} {
		name := "c.toml"
		if text[0] == '{' {
			name = "c.json"
		}
		edit(t, name, text, func(d Document) {
			if value, _ := d.Get([]string{"x"}); value.Commented != want {
				t.Errorf("%q: Commented is %v", text, value.Commented)
			}
		})
	}
}

func TestSyntaxErrorsNameTheLineAndCause(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"c.json", "{\n\"a\": 1\n\"b\": 2}", "3: invalid character"},
		{"c.json", "[]", "1: it does not hold a JSON object"},
		{"c.json", "\xff\xfe{\x00}\x00", "0: it is not saved as UTF-8"},
		{"c.json", strings.Repeat("[", 1<<20), "0: it is nested deeper than the limit of 64 levels"},
		{"c.json", `{"a": [` + strings.Repeat("1,", 1<<20) + "]}", "0: it has more than the limit of 200,000 values"},
		{"c.toml", strings.Repeat("a.", 1<<20) + "a = 1", "0: it has more than the limit of 100,000 keys"},
		{"c.toml", "a = 1\nb =\u00a02\n", "2: the line has a no-break space"},
		{"c.toml", "[a]\n[a]\n", "2: table a already exists"},
	} {
		_, err := Parse(c.name, []byte(c.text))
		if syntax, ok := errors.AsType[*SyntaxError](err); !ok || !strings.HasPrefix(fmt.Sprintf("%d: %s", syntax.Line, syntax.Reason), c.want) {
			t.Errorf("want %q, got %#v", c.want, err)
		}
	}
}

func TestTOMLMeansWhatTheLibrarySays(t *testing.T) {
	lines := []string{"[a]", "[a.b]", "[a.b.c]", "[[a]]", "[[a.b]]", "[ b ]", "a = 1", "b = {c = 1}", "b = [{}]", "b.c = 2", "a.b.d = ''", "c = 2020-13-01", "[a"}
	random := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		var text string
		for range 1 + random.IntN(5) {
			text += lines[random.IntN(len(lines))] + "\n"
		}
		want := map[string]any{}
		wantErr := toml.Unmarshal([]byte(text), &want)
		if got, err := readTOML(text); (err == nil) != (wantErr == nil) || err == nil && !reflect.DeepEqual(got.data, want) {
			t.Fatalf("%s: got %v, %v; want %v, %v", text, got.data, err, want, wantErr)
		}
	}
}

func BenchmarkTOMLTables(b *testing.B) {
	for _, n := range []int{1500, 15000} {
		var text []byte
		for i := range n {
			text = fmt.Appendf(text, "[projects.p%d]\ntrust_level = 'trusted'\n", i)
		}
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				d, _ := Parse("config.toml", text)
				_ = d.Set([]string{"mcp_servers", "a"}, []byte(`{"url": "u"}`))
				if _, err := d.Bytes(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
