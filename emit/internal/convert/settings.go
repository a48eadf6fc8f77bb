package convert

import (
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/private"
	"github.com/ceconv/ceconv/model"
)

// Setting returns the value of a userConfig key: the user's, or else the
// default. It reports a key that has neither, at its declaration if it has one.
func (j *Job) Setting(key string, at model.Pos) (string, bool) {
	s := j.declared(key, at)
	value, ok := j.Options.Settings[key]
	switch {
	case j.IsPrivate(private.Variable(key)):
		return "${" + private.Variable(key) + "}", true
	case ok && s.Sensitive && !strings.Contains(value, "${"):
		j.Report(settingExposed, s.At, key, "the secret %q is written into a converted file", key)
	case !ok && s.Default != nil:
		return *s.Default, true
	case !ok:
		j.Report(settingUnset, s.At, key, "the plugin's setting %q has no value, unless you set the variable %s", key, private.Variable(key))
	}
	return value, ok
}

// IsPrivate reports whether a variable's value comes from the user's own store.
func (j *Job) IsPrivate(variable string) bool { return slices.Contains(j.Options.Private, variable) }

func (j *Job) declared(key string, at model.Pos) model.Setting {
	if i := slices.IndexFunc(j.Plugin.Settings, func(s model.Setting) bool { return s.Key == key }); i >= 0 {
		s := j.Plugin.Settings[i]
		s.Sensitive = s.Sensitive || j.IsPrivate(private.Variable(key))
		return s
	}
	return model.Setting{Key: key, At: at}
}
