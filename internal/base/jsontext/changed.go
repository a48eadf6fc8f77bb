package jsontext

import (
	"reflect"
	"slices"
)

// Changed returns the keys at which two decoded objects differ, in order. A key
// within another is written outer.inner. No value is given, as one may be a secret.
func Changed(old, now map[string]any) []string {
	var keys []string
	for _, object := range []map[string]any{old, now} {
		for key := range object {
			if reflect.DeepEqual(old[key], now[key]) {
				continue
			}
			was, _ := old[key].(map[string]any)
			is, _ := now[key].(map[string]any)
			if len(was)+len(is) == 0 {
				keys = append(keys, key)
			}
			for _, inner := range Changed(was, is) {
				keys = append(keys, key+"."+inner)
			}
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
