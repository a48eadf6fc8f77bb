package main

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
)

// slack is how much slower than the earlier commit most work may be.
const slack = 1.1

// A group is a set of rows that are timed turn about.
type group struct {
	name   string
	rounds int
	rows   func() ([]row, error)
	inputs []*string // the folders that it reads
}

func (b *bench) groups() []group {
	return []group{
		{"plugin", 51, b.pluginRows, []*string{&b.plugin}},
		{"marketplace", 15, b.marketplaceRows, []*string{&b.market}},
		{"setup", 25, b.setupRows, []*string{&b.plugin}},
		{"pack", 9, b.packRows, []*string{&b.plugin, &b.market}},
		{"hooks", 151, b.hookRows, nil},
		{"runtime", 151, b.runtimeRows, nil},
		{"scale", 5, b.scaleRows, []*string{&b.plugin, &b.market}},
	}
}

func convert(program, source, host, out string) *command {
	return &command{argv: []string{program, "convert", "--to", host, "-o", out, source}}
}

// before names the earlier commit in the table.
func (b *bench) before() string {
	if b.commit == released {
		return "The release"
	}
	return "`" + b.commit + "`"
}

// eachHost gives a row for each host, against the same work by the earlier commit. A
// host that is newer than that commit is compared with the slowest one that it has.
func (b *bench) eachHost(name string, target float64, megabytes int64, work func(program string, h emit.Host) *command) (rows []row) {
	var earlier []*command
	for _, h := range b.earlierHosts {
		earlier = append(earlier, work(b.earlier, h))
	}
	for _, h := range b.hosts {
		base := against(b.before()+"'s slower host", earlier...)
		if i := slices.IndexFunc(b.earlierHosts, func(e emit.Host) bool { return e.Name == h.Name }); i >= 0 {
			base = against(b.before(), earlier[i])
		}
		rows = append(rows, row{name + " " + h.Title, work(b.ceconv, h), base, target, megabytes})
	}
	return rows
}

// own returns a folder for one program's lasting work on one host.
func (b *bench) own(program string, h emit.Host, name string) string {
	return filepath.Join(filepath.Dir(program), name+"-"+h.Name)
}

// conversions gives the rows of a conversion to each host, and of the first against a copy.
func (b *bench) conversions(name, source string, megabytes int64) []row {
	rows := b.eachHost("Convert "+name+" to", slack, megabytes, func(program string, h emit.Host) *command {
		return convert(program, source, h.Name, "{out}")
	})
	copying := &command{argv: []string{"cp", "-r", source, "{out}"}}
	return append(rows, row{name: rows[0].name, work: rows[0].work, base: against("`cp -r`", copying)})
}

func (b *bench) pluginRows() ([]row, error) {
	rows := b.conversions("the plugin", b.plugin, 30)
	for _, peer := range b.peers {
		work := &command{argv: strings.Fields(strings.ReplaceAll(peer, "{source}", b.plugin))}
		rows = append(rows, row{name: "`" + peer + "`", work: work, base: against("The conversion", rows[0].work)})
	}
	return append(rows, b.eachHost("Again, with nothing changed, to", slack, 30, func(program string, h emit.Host) *command {
		return convert(program, b.plugin, h.Name, b.own(program, h, "unchanged")) // the round that warms the caches writes it
	})...), nil
}

func validate(program, source string) *command {
	return &command{argv: []string{program, "validate", source}, mayErr: true}
}

func (b *bench) marketplaceRows() ([]row, error) {
	return append(b.conversions("the marketplace", b.market, 100),
		row{"Validate the marketplace", validate(b.ceconv, b.market), against(b.before(), validate(b.earlier, b.market)), slack, 100}), nil
}

// setupRows time sync, with the plugin's components as the user's own, and doctor,
// with no client on PATH.
func (b *bench) setupRows() (rows []row, err error) {
	claude, project := b.path("claude"), b.path("patient")
	err = copyRenamed(b.plugin, claude, func(file, content string) (string, string) {
		if !isComponent(file) {
			return "", ""
		}
		return file, content
	})
	rows = b.eachHost("`sync` its components to", slack, 30, func(program string, h emit.Host) *command {
		return &command{
			argv:    []string{program, "sync", "--to", h.Name, "--claude-home", claude},
			env:     []string{"HOME={out}", "XDG_DATA_HOME=" + b.own(program, h, "data")}, // the runtime is copied there only once
			prepare: func(out string) error { return os.MkdirAll(out, 0o777) },
		}
	})
	conversion := convert(b.ceconv, b.plugin, "all", "{out}")
	doctor := &command{argv: []string{b.ceconv, "doctor"}, env: []string{"PATH=" + filepath.Dir(b.ceconv)}, dir: project, mayErr: true}
	rows = append(rows, row{name: "`doctor`, without the clients' own time", work: doctor, base: against("The conversion", conversion), target: 1})
	return rows, errors.Join(err, b.once(fill(conversion.argv, project)...))
}
