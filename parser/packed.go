package parser

import (
	"encoding/json"
	"path"
	"slices"

	"github.com/ceconv/ceconv/internal/base/layout"
)

// hidePackage hides what ceconv pack has written in a folder, so that a plugin is
// the same before and after. The items are those of the folder whose real name is source.
func (w *walker) hidePackage(name, source string, items []item) {
	if !slices.ContainsFunc(items, func(it item) bool { return it.name == layout.Own }) || !w.exists(join(source, layout.PackageMarker)) {
		return
	}
	if w.packed == nil {
		w.packed = map[string]bool{}
	}
	w.packed[join(name, layout.Own)] = true
	written, authors := map[string][]string{}, map[string]bool{} // the keys in each shared file, and the files that were there before
	hosts, _ := w.list(join(source, layout.Own))                 // pack says what is wrong with its own folder
	for _, host := range hosts {
		var record struct {
			Files   []struct{ Path string }
			Entries []struct {
				File string
				Key  []string
			}
			Found []string
		}
		w.decode(path.Join(source, layout.Record(host.name)), &record)
		for _, f := range record.Files {
			w.packed[join(name, f.Path)] = true
		}
		for _, e := range record.Entries {
			written[e.File] = append(written[e.File], e.Key[:min(1, len(e.Key))]...)
			authors[e.File] = authors[e.File] || slices.Contains(record.Found, e.File)
		}
	}
	for file, ours := range written {
		var keys map[string]json.RawMessage
		w.decode(path.Join(source, file), &keys)
		for _, key := range ours {
			delete(keys, key)
		}
		w.packed[join(name, file)] = !authors[file] && keys != nil && len(keys) == 0
	}
}

// decode reads a file of ceconv's own, and leaves value as it is if that fails.
func (w *walker) decode(name string, value any) {
	if file, err := w.reader.open(name); err == nil {
		if text, err := w.read(name, file); err == nil {
			_ = json.Unmarshal([]byte(text), value)
		}
	}
}
