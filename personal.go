package ceconv

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/internal/deploy/personal"
	"github.com/ceconv/ceconv/internal/deploy/source"
	"github.com/ceconv/ceconv/model"
)

// A personalJob waits until the projects are planned, so that places are always
// locked in one order. If it has no parts, its plugin is to be removed.
type personalJob struct {
	host *emit.Host
	job
}

// split returns what of a set-up belongs in a place, and its personal part.
func (p *Plan) split(place Place, j job) (shared, own job) {
	parts := personal.Split(install.Place(place), j.plugin.current())
	for _, d := range parts.Diagnostics {
		p.reportOnce(d)
	}
	for _, e := range parts.Behind {
		p.Behind = slice.AppendNew(p.Behind, e)
	}
	shared, own = j.as(parts.Shared), j.as(parts.Personal)
	loaded := *j.plugin.loaded
	loaded.Origin.Name, loaded.Origin.Within, loaded.Origin.Remote = own.plugin.Name, own.plugin.Setup.Within, source.Remote{}
	own.plugin.loaded, shared.env = &loaded, parts.Env
	return shared, own
}

// planPersonal adds the changes in the user's own config.
func (p *Plan) planPersonal(ctx context.Context) error {
	for _, j := range p.personal {
		place, err := p.c.inUserConfig(j.host)
		if _, missing := os.Stat(filepath.Join(place.Root, layout.Record(j.plugin.Name))); !personal.HasParts(j.plugin.Plugin) && (err != nil || missing != nil) {
			continue
		} else if err != nil {
			return err
		}
		dest, err := p.openPlace(ctx, place, nil)
		if err != nil {
			return err
		}
		record := dest.Record(j.plugin.Name)
		if record != nil && j.plugin.loaded != nil && slices.ContainsFunc(j.plugin.loaded.Tree.Diagnostics, func(d model.Diagnostic) bool { return d.Rule == "settings-unreadable" }) {
			continue // its servers may be in that file
		}
		if p.holdImports(record, &j.job); personal.HasParts(j.plugin.Plugin) {
			err = p.convert(ctx, place, dest, []job{j.job})
		} else if record != nil {
			err = p.remove(place, dest, []*install.Record{record})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
