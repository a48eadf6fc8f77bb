package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"slices"
	"strings"
	"syscall"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/ceconv/ceconv/internal/base/bom"
	"github.com/ceconv/ceconv/internal/base/nearest"
	"github.com/ceconv/ceconv/model"
)

const maxSize = 4 << 20

// Guards read a cloned repository's file, and a host lets a call pass if a guard
// is late. The decoder copies the whole file for each unknown key.
const (
	maxProjectSize  = 32 << 10
	maxProjectParts = 2000
)

// A file is one ceconv.toml.
type file struct {
	Config
	path   string
	data   []byte
	faults []model.Diagnostic
}

func read(path string, trusted bool) *file {
	f := &file{path: path}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
		return f
	case err == nil && (!info.Mode().IsRegular() || info.Size() > maxSize):
		err = errors.New("it is not a regular file of at most 4 MiB")
	case err == nil:
		f.data, err = os.ReadFile(path)
	}
	if err != nil {
		f.reject(0, "cannot read the file: "+err.Error(), "Make it a readable text file, or remove it.")
		return f
	}
	if !trusted && (len(f.data) > maxProjectSize || countParts(f.data) > maxProjectParts) {
		f.reject(0, "the file is past the limit for a project: 32 KiB, or 2,000 lines, keys and lists together",
			"Shorten it, or move the settings to your own "+Name+".")
		return f
	}
	f.data = bom.Trim(f.data)
	f.decode()
	return f
}

func countParts(data []byte) (n int) {
	for _, c := range data {
		if c == '\n' || c == '=' || c == '[' {
			n++
		}
	}
	return n
}

func (f *file) decode() {
	err := toml.NewDecoder(bytes.NewReader(f.data)).DisallowUnknownFields().Decode(&f.Config)
	if f.Version > version || f.Version < 0 {
		f.reject(f.line("version"), fmt.Sprintf("the file has format version %d, and this ceconv reads up to %d", f.Version, version),
			"Update ceconv.")
		return
	}
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		for _, e := range unknown.Errors {
			line, _ := e.Position()
			f.unknownKey(line, e.Key())
		}
	} else if err != nil {
		line, what := 0, strings.TrimPrefix(err.Error(), "toml: ")
		if e, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ = e.Position()
			if t, _ := lookup(e.Key()); t != nil && strings.Contains(what, "cannot decode") {
				what = fmt.Sprintf("%s must be %s", strings.Join(e.Key(), "."), describe(t))
			}
		}
		f.reject(line, what, "Correct that line. The file is TOML in UTF-8, and docs/config.md lists its keys.")
	}
}

// reject drops the whole file.
func (f *file) reject(line int, what, fix string) {
	f.Config = Config{}
	f.faults = append(f.faults, model.Diagnostic{
		Rule: "config-invalid", Severity: model.Error, Pos: model.Pos{File: f.path, Line: line},
		What: what, Why: "None of the file's settings apply, so the defaults do.", Fix: fix,
	})
}

func (f *file) unknownKey(line int, key []string) {
	_, depth := lookup(key)
	depth = min(depth, len(key)-1)
	parent, _ := lookup(key[:depth])
	names := keys(parent)
	fix := "Remove it, or use one of: " + strings.Join(names, ", ") + "."
	if name := nearest.Name(key[depth], names); name != "" {
		fix = fmt.Sprintf("Did you mean %q?", name)
	}
	f.faults = append(f.faults, model.Diagnostic{
		Rule: "config-unknown-key", Severity: model.Error, Pos: model.Pos{File: f.path, Line: line},
		What: fmt.Sprintf("unknown key %q", strings.Join(key[:depth+1], ".")),
		Why:  "The setting that was meant does not apply.", Fix: fix,
	})
}

// lookup returns the type of a key. For an unknown key it returns nil, and how
// many of the key's parts are known.
func lookup(key []string) (reflect.Type, int) {
	t := reflect.TypeFor[Config]()
	for depth, name := range key {
		if t.Kind() == reflect.Map {
			t = t.Elem()
			continue
		}
		i := slices.Index(keys(t), name)
		if i < 0 {
			return nil, depth
		}
		t = table(t).Field(i).Type
	}
	return t, len(key)
}

// table returns the type of one table in a list of them.
func table(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Slice || t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
}

func keys(t reflect.Type) []string {
	var names []string
	if t = table(t); t.Kind() == reflect.Struct {
		for field := range t.Fields() {
			names = append(names, keyOf(field))
		}
	}
	return names
}

func keyOf(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
	return name
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return describe(t.Elem())
	case reflect.Slice:
		return "a list in [brackets], each item " + describe(t.Elem())
	case reflect.Bool:
		return "true or false"
	case reflect.String:
		return "text in quotes"
	case reflect.Struct, reflect.Map:
		return "a table"
	}
	return "a number"
}

// line returns the line that sets a dotted key or the nearest table around it.
func (f *file) line(dotted string) int {
	var p unstable.Parser
	p.Reset(f.data)
	header, found := "", 0
	for p.NextExpression() {
		e := p.Expression()
		key, line := header, 0
		if e.Kind != unstable.KeyValue {
			key = ""
		}
		for parts := e.Key(); parts.Next(); {
			key += string(parts.Node().Data) + "."
			line = int(parts.Node().Raw.Offset)
		}
		if e.Kind != unstable.KeyValue {
			header = key
		}
		if strings.HasPrefix(dotted+".", key) {
			found = 1 + bytes.Count(f.data[:line], []byte("\n"))
		}
	}
	return found
}
