package config

import (
	"fmt"
	"reflect"

	"github.com/ceconv/ceconv/model"
)

// addTo adds to the user's settings those that a project's file may make.
func (f *file) addTo(user *Config, userFile string) {
	f.merge(reflect.ValueOf(user).Elem(), reflect.ValueOf(f.Config), "", userFile)
}

func (f *file) merge(into, from reflect.Value, prefix, userFile string) {
	for field, value := range from.Fields() {
		key, target := prefix+keyOf(field), into.FieldByIndex(field.Index)
		switch trust := field.Tag.Get("project"); {
		case value.IsZero(), value.Kind() == reflect.Slice && value.Len() == 0:
		case trust == "never", trust == "true" && !reflect.Indirect(value).Bool():
			f.faults = append(f.faults, model.Diagnostic{
				Rule: "config-not-trusted", Severity: model.Warning, Pos: model.Pos{File: f.path, Line: f.line(key)},
				What: fmt.Sprintf("%s is ignored in a project's file", key),
				Why:  "A repository may tighten a guard, but only you may loosen one or opt in to something.",
				Fix:  "Move the key to your own " + userFile + ".",
			})
		case value.Kind() == reflect.Struct:
			f.merge(target, value, key+".", userFile)
		case value.Kind() == reflect.Slice:
			target.Set(reflect.AppendSlice(target, value))
		case value.Kind() == reflect.Map && !target.IsNil():
			for k, v := range value.Seq2() {
				target.SetMapIndex(k, v)
			}
		default:
			target.Set(value)
		}
	}
}
