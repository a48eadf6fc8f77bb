package parser

import (
	"cmp"
	"io/fs"
	"path"
	"strings"

	"github.com/ceconv/ceconv/model"
)

const marketplaceFile = ".claude-plugin/marketplace.json"

// An entry is a marketplace's entry with the places of its values.
type entry struct {
	model.Entry
	node node
}

// entryOf wraps an entry that an earlier call of Load returned.
func entryOf(e *model.Entry) *entry {
	n := node{value: map[string]any{}, at: e.At}
	for _, f := range e.Fields {
		n.parts = append(n.parts, nodeOf(f.Key, f.Value, f.At))
	}
	return &entry{*e, n}
}

// readMarketplace sets l.market and returns its local entries.
func (l *loader) readMarketplace() ([]*entry, error) {
	file, err := l.open(marketplaceFile)
	if err != nil {
		return nil, err
	}
	doc, err := l.readJSON(marketplaceFile, file, &l.findings)
	if err != nil {
		return nil, err
	}
	list := doc.get("plugins")
	if !list.isList() {
		return nil, badEntry.at(cmp.Or(list.at, doc.at), "the marketplace has no list of plugins")
	}
	l.market = &model.Marketplace{Name: cmp.Or(doc.get("name").text(), l.opts.Name), At: doc.at, Fields: doc.fields()}
	var local []*entry
	seen := map[string]int{}
	for _, n := range list.parts {
		e := &entry{model.Entry{Name: n.get("name").text(), At: n.at, Fields: n.fields()}, n}
		first := len(l.diagnostics)
		switch line, taken := seen[e.Name]; {
		case strings.TrimSpace(e.Name) == "":
			l.add(badEntry.at(n.at, "a marketplace entry has no name"))
		case taken:
			l.add(badEntry.at(n.get("name").at, "the plugin %q is already listed on line %d", e.Name, line))
		default:
			seen[e.Name] = n.at.Line
			l.locate(e, doc.get("metadata").get("pluginRoot").text())
			l.market.Entries = append(l.market.Entries, e.Entry)
		}
		for i := first; i < len(l.diagnostics); i++ {
			l.diagnostics[i].Subject = e.Name
		}
		if e.Dir != "" {
			local = append(local, e)
		}
	}
	return local, nil
}

// locate sets the entry's Dir or Remote from its source.
func (l *loader) locate(e *entry, pluginRoot string) {
	source := e.node.get("source")
	if source.isObject() {
		e.Remote, _ = source.value.(map[string]any)
		return
	}
	dir := strings.ReplaceAll(source.text(), `\`, "/")
	bare := dir != "." && !strings.HasPrefix(dir, "./")
	if bare && pluginRoot != "" && !strings.Contains(dir, "/") {
		dir, bare = pluginRoot+"/"+dir, false
	}
	switch dir = path.Clean(dir); {
	case source.text() == "":
		l.add(badEntry.at(cmp.Or(source.at, e.At), "the plugin %q has no source", e.Name))
	case !fs.ValidPath(dir):
		l.add(noFolder.at(source.at, "the source %q of the plugin %q leaves the marketplace", source.text(), e.Name))
	default:
		if bare {
			l.add(refused("Start the path with ./").at(source.at, "the source %q does not start with ./", source.text()))
		}
		e.Dir = dir
	}
}
