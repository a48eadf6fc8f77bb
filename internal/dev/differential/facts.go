package differential

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// facts is an outcome: a value for each name.
type facts map[string]string

// differences returns the names whose values differ. When a hook ran on one
// side only, that is one difference, and not one more for each of its inputs.
func (f facts) differences(other facts) []string {
	all := maps.Clone(f)
	maps.Copy(all, other)
	var names, oneSided []string
	for _, name := range slices.Sorted(maps.Keys(all)) {
		a, here := f[name]
		b, there := other[name]
		if a == b && here == there || slices.ContainsFunc(oneSided, func(parent string) bool { return strings.HasPrefix(name, parent+"/") }) {
			continue
		}
		names = append(names, name)
		if here != there {
			oneSided = append(oneSided, name)
		}
	}
	return names
}

func (f facts) show(name string) string {
	if value, ok := f[name]; ok {
		return fmt.Sprintf("%.400q", value)
	}
	return "nothing"
}

func (f facts) String() string {
	var b strings.Builder
	for _, name := range slices.Sorted(maps.Keys(f)) {
		fmt.Fprintf(&b, "%s = %s\n", name, f.show(name))
	}
	return b.String()
}

// fits reports whether a name fits a pattern in which * stands for any text.
func fits(pattern, name string) bool {
	return regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + "$").MatchString(name)
}

// marks returns the marks in a text, each once.
func marks(text string) []string {
	found := regexp.MustCompile(`(?:TOLD|SHOWN)(?:-[a-z0-9]+)+`).FindAllString(text, -1)
	return slices.Compact(slices.Sorted(slices.Values(found)))
}
