package convert

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/model"
)

// EditHookData changes the runtime's data file in a packed bundle, if it has one.
func EditHookData(p emit.Packed, edit func(*hookdata.Data)) {
	if f := FileIn(p.Bundle, hookDataPath(p.Name)); f != nil {
		var data hookdata.Data
		Must(json.Unmarshal([]byte(f.Content), &data))
		edit(&data)
		f.Content = string(jsontext.File(data))
	}
}

// ItemRecord returns as much of an install record as hooks read. No installer writes one for a package.
func ItemRecord(p emit.Packed) emit.File {
	return emit.File{Path: layout.Record(p.Name), Content: string(jsontext.File(map[string]any{"items": p.Bundle.Items}))}
}

// IsLicence reports whether a path in a plugin is that of its licence, which asks to go with every copy.
func IsLicence(name string) bool {
	upper := strings.ToUpper(name)
	return !strings.Contains(name, "/") &&
		(strings.HasPrefix(upper, "LICEN") || strings.HasPrefix(upper, "NOTICE") || strings.HasPrefix(upper, "COPYING"))
}

// ProgramDir returns the folder, from the root, of the programs that a packed plugin has
// for the model's commands, or "".
func ProgramDir(p emit.Packed) string {
	if slices.ContainsFunc(p.Extras, func(e model.Extra) bool { return e.Kind == model.ExtraProgram }) {
		return layout.Files(p.Name) + "/bin"
	}
	return ""
}
