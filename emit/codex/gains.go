package codex

import (
	"encoding/json"
	"io/fs"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/model"
)

// gains compares a plugin's agents, commands and skills with the limits that its installed hooks enforce.
func gains(installed fs.FS, p *model.Plugin, b *emit.Bundle) []emit.Effect {
	var old hookdata.Data
	text, err := fs.ReadFile(installed, layout.Plugin(p.Name)+"/"+hookdata.DataFile)
	if err != nil || json.Unmarshal(text, &old) != nil {
		return nil // no limit is in force
	}
	return append(convert.LimitGains(old.Limits, p, b), convert.UseGains(installed, p, b)...)
}
