package pack

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/internal/deploy/source"
	"github.com/ceconv/ceconv/internal/shell"
	"github.com/ceconv/ceconv/model"
)

// A selection says which of a marketplace's entries are packed.
type selection struct {
	chosen  []string // all that are
	partial bool     // one in the marketplace's own repository is not

	fetched, notFetched []string // those in other repositories
}

// recorded is what a package's record keeps of a selection.
type recorded struct {
	Fetched []string `json:"fetched"`
}

func (k *packing) sortEntries(market *model.Marketplace) {
	for _, e := range market.Entries {
		packed := slices.ContainsFunc(k.plugins, func(p *source.Plugin) bool { return p.Origin.Name == e.Name })
		if packed {
			k.chosen = append(k.chosen, e.Name)
		}
		switch {
		case e.Remote == nil:
			k.partial = k.partial || !packed && e.Dir != ""
		case packed:
			k.fetched = append(k.fetched, e.Name)
		default:
			k.notFetched = append(k.notFetched, e.Name)
		}
	}
}

// origin returns what to record of a host's package. It fails if users would lose, unasked,
// a plugin that an earlier run fetched.
func (k *packing) origin(host string) (install.Origin, error) {
	origin := install.Origin{Plugin: host, Source: k.release.Name}
	if k.partial { // that counts as another source, or it would take the rest from their users unasked
		origin.Source += " (only " + strings.Join(slices.Sorted(slices.Values(k.chosen)), ", ") + ")"
	}
	if k.fetched != nil {
		origin.Options = jsontext.Line(recorded{k.fetched})
	}
	var before recorded
	if record := k.Dest.Record(host); record != nil && !k.options.Force {
		_ = json.Unmarshal(record.Options, &before) // most records have none
	}
	lost := slices.DeleteFunc(before.Fetched, func(name string) bool { return !slices.Contains(k.notFetched, name) })
	if len(lost) == 0 {
		return origin, nil
	}
	return origin, model.Diagnostic{
		Rule: "plugin-dropped", Subject: strings.Join(lost, ", "),
		What: "nothing was written, because the package would lose " + strings.Join(lost, ", "),
		Why:  "A plugin in another repository is fetched only when it is named.",
		Fix:  "To keep it, add --plugin " + shell.Quote(strings.Join(slices.Concat(k.chosen, lost), ",")) + ". To remove it, add --force.",
	}
}
