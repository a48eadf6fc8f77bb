package planner

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/internal/deploy/install"
	"github.com/ceconv/ceconv/internal/deploy/personal"
	"github.com/ceconv/ceconv/internal/deploy/source"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/model"
)

// A personalJob waits until the projects are planned, so that places are always
// locked in one order. If it has no parts, its plugin is to be removed.
type personalJob struct {
	host *emit.Host
	job
}

// split returns what of a set-up belongs in a place, and its personal part.
func (p *Plan) split(place install.Place, j job) (shared, own job) {
	parts := personal.Split(place, j.plugin)
	for _, d := range parts.Diagnostics {
		p.reportOnce(d)
	}
	for _, e := range parts.Behind {
		p.Behind = slice.AppendNew(p.Behind, e)
	}
	shared, own = j.as(parts.Shared), j.as(parts.Personal)
	from := &own.plugin.Origin
	from.Name, from.Within, from.Remote = own.plugin.Name, own.plugin.Setup.Within, source.Remote{}
	shared.env = parts.Env
	return shared, own
}

// asShared returns a project's plugins without its user's switches, wherever a
// personal part can apply those instead.
func asShared(place install.Place, dest *install.Destination, jobs []job) []job {
	whole := func(j job) bool { return len(j.choices.Only) == 0 }
	if place.Project == "" || place.Host.Verbatim ||
		dest.Record(hookdata.ProjectSetup) == nil && !slices.ContainsFunc(jobs, func(j job) bool { return j.plugin.Setup != nil && whole(j) }) {
		return jobs
	}
	jobs = slices.Clone(jobs)
	for i, j := range jobs {
		if j.plugin.Shared != nil && whole(j) {
			jobs[i] = j.as(j.plugin.Shared)
		}
	}
	return jobs
}

// keepSwitches notes what is off in the enabled plugins that stay as they are.
// It also keeps a project's settings from switching off what the user installed themselves.
func keepSwitches(place install.Place, dest *install.Destination, jobs []job, own *model.Setup) {
	for _, record := range dest.Records() {
		rec, _ := recipeOf(place, record) // a damaged record is left alone
		if rec.From.EnabledBy == "" && rec.From.Scope == "" {
			delete(own.Off, record.Plugin)
		} else if rec.From.EnabledBy != "" && !slices.ContainsFunc(jobs, func(j job) bool { return j.plugin.Name == record.Plugin }) {
			installed := &model.Plugin{Name: record.Plugin}
			for _, item := range record.Items {
				if item.Kind == model.KindServer {
					installed.MCPServers = append(installed.MCPServers, &model.MCPServer{Name: item.Source.Name})
				}
			}
			personal.Note(own, installed)
		}
	}
}

// switchesIn returns the personal part that switches something off in a place, or nil.
func (p *Plan) switchesIn(place install.Place) *job {
	for i, j := range p.personal {
		if s := j.plugin.Setup; j.host == place.Host && len(s.Off) > 0 && place.Project != "" && s.Within == filename.Real(place.Project) {
			return &p.personal[i].job
		}
	}
	return nil
}

// forbid has the personal part refuse the items that its user has switched off,
// whether they are converted now or stay as they are. It returns the servers among them, by plugin.
func (p *Plan) forbid(place install.Place, dest *install.Destination, converted []Converted) map[string][]string {
	own := p.switchesIn(place)
	if own == nil {
		return nil
	}
	servers := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(own.plugin.Setup.Off)) {
		var items []emit.Item
		if i := slices.IndexFunc(converted, func(c Converted) bool { return c.Name == name }); i >= 0 {
			items = converted[i].Bundle.Items
		} else if record := dest.Record(name); record != nil {
			items = record.Items
		}
		servers[name] = personal.Forbid(own.plugin.Setup, name, items, place.Host.Layout.Project)
		own.serversOff = append(own.serversOff, servers[name]...)
	}
	return servers
}

// planPersonal adds the changes in the user's own config.
func (p *Plan) planPersonal(ctx context.Context) error {
	for _, j := range p.personal {
		place, err := install.UserPlace(p.c.Env, j.host)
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
		if record != nil && j.plugin.Tree != nil && slices.ContainsFunc(j.plugin.Tree.Diagnostics, func(d model.Diagnostic) bool { return d.Rule == "settings-unreadable" }) {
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
