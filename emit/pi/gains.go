package pi

import (
	"encoding/json"
	"io/fs"
	"reflect"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/model"
)

// gains compares a plugin's limits and servers with those that are installed. A
// server's command and address are among the bundle's own effects.
func gains(installed fs.FS, p *model.Plugin, b *emit.Bundle) []emit.Effect {
	var old, now data
	text, _ := fs.ReadFile(installed, dataPath(p.Name))
	f := convert.FileIn(b, dataPath(p.Name))
	if f == nil || json.Unmarshal(text, &old) != nil || json.Unmarshal([]byte(f.Content), &now) != nil {
		return nil // nothing is in force
	}
	effects := append(convert.LimitGains(old.Limits, p, b), convert.UseGains(convert.InstalledHookData(installed, p.Name).Uses, p, b)...)
	for _, s := range now.Servers {
		if i := slices.IndexFunc(old.Servers, func(o server) bool { return o.Name == s.Name }); i >= 0 {
			if keys := slices.Concat(changed("env.", old.Servers[i].Env, s.Env), changed("headers.", old.Servers[i].Headers, s.Headers),
				changed("", map[string]*oauth{"oauth": old.Servers[i].OAuth}, map[string]*oauth{"oauth": s.OAuth})); keys != nil {
				effects = append(effects, emit.Effect{Kind: "server", Name: s.Name, Detail: "changes " + strings.Join(keys, ", ")})
			}
		}
	}
	return effects
}

// changed returns the keys whose values are new. The values may be secrets.
func changed[V any](prefix string, old, now map[string]V) (keys []string) {
	for key, v := range now {
		if !reflect.DeepEqual(old[key], v) {
			keys = append(keys, prefix+key)
		}
	}
	slices.Sort(keys)
	return keys
}
