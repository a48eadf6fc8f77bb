package bridge

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/ceconv/ceconv/internal/hookdata"
)

// A Plugin is a converted plugin on this machine.
type Plugin struct {
	hookdata.Data
	Dir string // its folder in the host's root
}

// Load reads the plugin in dir, and learns its names. On an error the plugin has at least a name.
func (r *Runner) Load(dir string) (*Plugin, error) {
	p := &Plugin{Dir: filepath.Clean(dir), Data: hookdata.Data{Plugin: filepath.Base(dir)}}
	path := filepath.Join(dir, hookdata.DataFile)
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &p.Data)
	}
	switch {
	case p.Version > hookdata.Version:
		return p, tooNew(path, strconv.Itoa(p.Version))
	case err != nil:
		return p, fmt.Errorf("%s cannot be read (%w); convert the plugin again", path, err)
	}
	r.Names.plugins = append(r.Names.plugins, p)
	return p, nil
}

func tooNew(what, version string) error {
	return fmt.Errorf("%s is in format %s, and this ceconv reads up to %d; install a newer ceconv", what, version, hookdata.Version)
}
