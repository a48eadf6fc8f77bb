package codex

import (
	"io/fs"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/model"
)

// gains compares a plugin's agents, commands and skills with the limits that its installed hooks enforce.
func gains(installed fs.FS, p *model.Plugin, b *emit.Bundle) []emit.Effect {
	old := convert.InstalledHookData(installed, p.Name)
	return append(convert.LimitGains(old.Limits, p, b), convert.UseGains(old.Uses, p, b)...)
}
