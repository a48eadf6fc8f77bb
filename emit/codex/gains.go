package codex

import (
	"encoding/json"
	"io/fs"
	"slices"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/claude/perm"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/model"
)

// gains compares a plugin's agents with the limits that its installed hook enforces.
func gains(installed fs.FS, p *model.Plugin, b *emit.Bundle) []emit.Effect {
	var old hookdata.Data
	text, err := fs.ReadFile(installed, layout.Plugin(p.Name)+"/"+hookdata.DataFile)
	if err != nil || json.Unmarshal(text, &old) != nil {
		return nil // no limit is in force
	}
	var effects []emit.Effect
	for _, l := range old.Limits {
		i := slices.IndexFunc(b.Items, func(item emit.Item) bool { return item.Kind == model.KindAgent && item.Name == l.Agent })
		for _, a := range p.Agents {
			if i >= 0 && a.Ref() == b.Items[i].Source {
				gained := perm.NewTools(a.Tools, a.DisallowedTools).Beyond(perm.NewTools(l.Tools, l.Disallowed))
				effects = append(effects, convert.AgentGains(l.Agent, gained)...)
			}
		}
	}
	return effects
}
