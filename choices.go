package ceconv

import (
	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/model"
)

// Choices are the options that shape a plugin's output. They are recorded, and
// an update makes them again. The zero value converts a whole plugin.
type Choices struct {
	// Only limits the output to these components, beside those already installed.
	Only []model.Ref

	// Models maps a Claude model, such as "haiku", to one of the host's. A key
	// such as "codex:haiku" is for that host alone.
	Models map[string]string

	// Settings holds values for the keys of a plugin's userConfig. A secret among
	// them is not recorded: it is stored for the user alone, outside the place.
	Settings map[string]string

	// Prefix puts the plugin's name before every name, with or without a conflict.
	Prefix bool

	// Options holds values for the hosts' own [emit.Option]s, by name.
	Options emit.Settings
}

// CheckOptions fails if [Choices.Options] has a name or a value that no host takes.
func (c *Converter) CheckOptions(options emit.Settings) error { return c.planner.CheckOptions(options) }
