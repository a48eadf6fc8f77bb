package convert

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/claude/toolset"
	"github.com/ceconv/ceconv/model"
)

// A slot is one thing that a component becomes.
type slot struct {
	source model.Ref
	kind   model.Kind
}

// A claim is a slot in search of a name.
type claim struct {
	emit.Item
	at        model.Pos
	short     string // the name that the author would expect
	asked     string // the name that it got, before that was made legal for its kind
	main      *claim // for a second form of a component, its first
	modelOnly bool
	numbered  bool // it has run out of names to try
}

type namer struct {
	dialect *emit.Dialect
	plugin  *model.Plugin
	options emit.Options
	claims  []*claim
	used    map[model.Ref]bool
	servers []string // the names that the plugin's servers have got

	numbered map[model.Ref]int // how many numbers were tried after each name
}

// Items names a plugin's items without converting them.
func Items(d *emit.Dialect, p *model.Plugin, o emit.Options) []emit.Item {
	return name(d, p, o).chosen()
}

// name serves installed names first, then short names, then the rest, so that
// no item loses its own name to another's second choice. It names even what
// Options.Only leaves out, so that adding it later moves nothing.
func name(d *emit.Dialect, p *model.Plugin, o emit.Options) *namer {
	n := &namer{dialect: d, plugin: p, options: o, used: map[model.Ref]bool{}, numbered: map[model.Ref]int{}}
	n.listClaims()
	installed := map[slot]string{}
	for _, item := range o.Names.Of(p.Name) {
		installed[slot{item.Source, item.Kind}] = item.Name
	}
	for _, c := range n.claims {
		pin := installed[slot{c.Source, c.Kind}]
		if pin != "" && pin == d.Legal(c.Kind, pin) && !n.gave(c.Kind, pin) && (!o.Prefix || pin != n.legal(c, c.short)) {
			n.give(c, pin)
		}
	}
	for _, second := range []bool{false, true} {
		for _, c := range n.claims {
			if (c.main != nil) == second {
				n.try(c, n.firstChoice(c))
			}
		}
		for _, c := range n.claims {
			if (c.main != nil) == second {
				n.settle(c)
			}
		}
	}
	return n
}

func (n *namer) listClaims() {
	add := func(source model.Ref, kind model.Kind, at model.Pos, short string) *claim {
		c := &claim{Item: emit.Item{Kind: kind, Plugin: n.plugin.Name, Source: source}, at: at, short: short}
		n.claims = append(n.claims, c)
		return c
	}
	for _, a := range n.plugin.Agents {
		add(a.Ref(), model.KindAgent, a.At, cmp.Or(a.Short, a.Name))
	}
	// A skill keeps a name that a command shares, since text refers to it by
	// that name. The command still gets it where commands have their own names.
	for _, p := range slices.Concat(n.plugin.Skills, n.plugin.Commands) {
		var main *claim
		for _, kind := range n.dialect.Kinds(p) {
			c := add(p.Ref(), kind, p.At, p.Name)
			c.UserOnly, c.modelOnly, c.main = p.UserOnly, p.ModelOnly, main
			main = cmp.Or(main, c)
		}
	}
	slices.SortStableFunc(n.claims, func(a, b *claim) int { return changesKind(a) - changesKind(b) })
	for _, s := range n.plugin.MCPServers {
		if carries(s) {
			add(model.Ref{Kind: model.KindServer, Name: s.Name}, model.KindServer, s.At, s.Name)
		}
	}
}

func changesKind(c *claim) int {
	if c.Kind == c.Source.Kind {
		return 0
	}
	return 1
}

func (n *namer) firstChoice(c *claim) string {
	switch {
	case c.main != nil:
		return cmp.Or(c.main.asked, c.main.Name)
	case n.options.Prefix:
		return n.qualify(c, c.short)
	}
	return c.short
}

func (n *namer) settle(c *claim) {
	if c.Name != "" {
		return
	}
	if first := n.legal(c, n.firstChoice(c)); n.used[emit.NameKey(c.Kind, first)] {
		// The clash is within the plugin, so its name would tell nothing apart.
		if c.Source.Kind == model.KindAgent && !n.options.Prefix {
			n.try(c, c.Source.Name)
		} else if c.Kind != c.Source.Kind {
			n.try(c, first+"-"+string(c.Source.Kind))
		}
	}
	n.try(c, n.qualify(c, c.short))
	n.try(c, n.qualify(c, c.Source.Name))
	if c.Kind != c.Source.Kind {
		n.try(c, n.qualify(c, c.short+"-"+string(c.Source.Kind)))
	}
	for c.Name == "" {
		stem := emit.NameKey(c.Kind, n.legal(c, c.short))
		n.numbered[stem]++
		c.numbered = true
		n.try(c, n.qualify(c, c.short+"-"+strconv.Itoa(1+n.numbered[stem])))
	}
}

func (n *namer) qualify(c *claim, name string) string {
	if c.Kind == model.KindServer {
		return n.plugin.Name + "-" + name
	}
	return n.plugin.Name + ":" + name
}

func (n *namer) legal(c *claim, name string) string {
	return n.dialect.Legal(c.Kind, strings.ToValidUTF8(name, "-"))
}

func (n *namer) try(c *claim, name string) {
	if c.Name != "" {
		return
	}
	c.asked, name = name, n.legal(c, name)
	if c.Kind == model.KindServer && n.overlaps(name) {
		if name = strings.ReplaceAll(name, "_", "-"); n.overlaps(name) && !c.numbered {
			return
		}
	}
	if _, held := n.holder(c.Kind, name); !held && !n.used[emit.NameKey(c.Kind, name)] && !n.dialect.Reserves(c.Kind, name) {
		n.give(c, name)
	}
}

// overlaps reports whether a tool's name could be read as that of this server or of
// another: github_actions_list, with the servers github and github_actions.
func (n *namer) overlaps(server string) bool {
	own := n.dialect.MCPTool(server, "")
	overlap := func(other string) bool {
		theirs := n.dialect.MCPTool(other, "")
		return own != theirs && (strings.HasPrefix(own, theirs) || strings.HasPrefix(theirs, own))
	}
	return slices.ContainsFunc(n.servers, overlap) ||
		slices.ContainsFunc(n.options.Names.Servers(), func(item emit.Item) bool { return item.Plugin != n.plugin.Name && overlap(item.Name) })
}

func (n *namer) give(c *claim, name string) {
	n.used[emit.NameKey(c.Kind, name)] = true
	c.Name = name
	if c.Kind == model.KindServer {
		n.servers = append(n.servers, name)
	} else {
		c.Path = n.dialect.Path(c.Kind, filename.Stem(name))
	}
}

// gave reports whether an installed name is taken. Earlier releases let two servers
// differ by a hyphen alone, and both keep their names.
func (n *namer) gave(kind model.Kind, name string) bool {
	if kind == model.KindServer {
		return slices.ContainsFunc(n.servers, func(other string) bool { return strings.EqualFold(other, name) })
	}
	return n.used[emit.NameKey(kind, name)]
}

// holder returns another's item with that name. Users start commands and skills
// alike, so either takes the name from the other.
func (n *namer) holder(kind model.Kind, name string) (emit.Item, bool) {
	kinds := []model.Kind{kind}
	if isPrompt(kind) {
		kinds = []model.Kind{model.KindCommand, model.KindSkill}
	}
	for _, k := range kinds {
		for _, item := range n.options.Names.Holders(k, name) {
			if item.Plugin != n.plugin.Name {
				return item, true
			}
		}
	}
	return emit.Item{}, false
}

func (n *namer) wanted(c *claim) bool {
	return len(n.options.Only) == 0 || slices.Contains(n.options.Only, c.Source) ||
		slices.Contains(n.options.Only, model.Ref{Kind: c.Source.Kind, Name: c.short})
}

func (n *namer) chosen() []emit.Item {
	hasCommand := map[model.Ref]bool{}
	for _, c := range n.claims {
		hasCommand[c.Source] = hasCommand[c.Source] || c.Kind == model.KindCommand
	}
	items := slices.Grow([]emit.Item(nil), len(n.claims))
	for _, c := range n.claims {
		if !n.wanted(c) {
			continue
		}
		if c.Kind == model.KindCommand || c.Kind == model.KindSkill && !c.modelOnly && !hasCommand[c.Source] {
			c.Invoke = n.dialect.Sigil + c.Name
		}
		items = append(items, c.Item)
	}
	return items
}

func isPrompt(kind model.Kind) bool { return kind == model.KindCommand || kind == model.KindSkill }

// Plain returns name with only the characters that keep accepts, in at most
// limit bytes. A name that loses letters gains a hash, so that names in other
// scripts stay apart.
func Plain(name string, limit int, keep func(rune) bool) string {
	lost := false
	plain := strings.Map(func(r rune) rune {
		if keep(r) {
			return r
		}
		lost = lost || r > 0x7f
		return '-'
	}, name)
	if plain != name {
		plain = strings.Join(strings.FieldsFunc(plain, func(r rune) bool { return r == '-' }), "-")
	}
	if lost || plain == "" {
		plain = strings.TrimPrefix(plain+"-"+filename.Hash(name), "-")
	}
	return filename.Shorten(plain, limit)
}

// IsWord reports whether r may stand in a name in every host.
func IsWord(r rune) bool { return toolset.IsWord(r) }
