package install

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path"
	"reflect"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/bom"
	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/base/ondisk"
	"github.com/ceconv/ceconv/internal/base/parallel"
	"github.com/ceconv/ceconv/internal/deploy/needs"
)

// schema is the version of records and journals.
const schema = 2

// An Origin says what a plugin was converted from, and how.
type Origin struct {
	Plugin  string `json:"plugin"`
	Version string `json:"version,omitempty"`

	// Source is a URL or a path, relative in project scope. An install is
	// replaced only from a source that is spelt the same.
	Source string `json:"source"`
	Commit string `json:"commit,omitempty"`

	// Options is whatever the caller needs to convert the plugin again.
	Options json.RawMessage `json:"options,omitempty"`
}

// A Record says what one plugin owns in a destination.
type Record struct {
	Schema int `json:"schema"`
	Origin
	NeedsRuntime bool          `json:"needsRuntime,omitempty"`
	Items        []emit.Item   `json:"items,omitempty"`
	Effects      []emit.Effect `json:"effects,omitempty"`
	Files        []OwnedFile   `json:"files,omitempty"`
	Entries      []OwnedEntry  `json:"entries,omitempty"`

	// Needs lists what its hooks and servers need of each user's machine.
	Needs []needs.Need `json:"needs,omitempty"`

	// Private lists the values that each user stores for themselves.
	Private []PrivateValue `json:"private,omitempty"`

	// Broken lists the source's files that failed to parse in the last run, if
	// something of an earlier version stays for that reason.
	Broken []string `json:"broken,omitempty"`

	// Found lists the folders, config files and tables that hold its files
	// and entries and that ceconv did not make. The others go once empty.
	Found []string `json:"found,omitempty"`

	read []byte // the file that it was read from
}

// An OwnedFile is a plugin's for as long as its hash matches.
type OwnedFile struct {
	Path       string `json:"path"`
	Hash       string `json:"hash"`
	Executable bool   `json:"executable,omitempty"`

	// Found is set if the user had the same file already. It stays theirs.
	Found bool `json:"found,omitempty"`
}

// An OwnedEntry is a value in a config file, known by its hash: the value may
// hold a secret.
type OwnedEntry struct {
	File   string   `json:"file"`
	Key    []string `json:"key"`
	Append bool     `json:"append,omitempty"` // it is an element of the list at Key
	Hash   string   `json:"sha256"`

	// Command is the hash of a hook's command, which tells an edited hook
	// from a missing one.
	Command string `json:"command,omitempty"`

	// Found is set if the user had the same value already. It stays theirs.
	Found bool `json:"found,omitempty"`
}

// String returns the entry's file and key, such as "config.toml#/mcp_servers/docs".
func (e OwnedEntry) String() string { return tableID(e.File, e.Key) }

func tableID(file string, key []string) string {
	id := file + "#"
	for _, name := range key {
		id += "/" + strings.ReplaceAll(strings.ReplaceAll(name, "~", "~0"), "/", "~1")
	}
	return id
}

// tables yields the keys of the tables and the list that hold the entry,
// innermost first.
func (e OwnedEntry) tables() iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for n := len(e.Key); n >= 0; n-- {
			if (n < len(e.Key) || e.Append) && !yield(e.Key[:n]) {
				return
			}
		}
	}
}

// folders returns the folders that hold the record and its files. The root is ".".
func (r *Record) folders() map[string]bool {
	folders := map[string]bool{}
	add := func(name string) {
		for dir := path.Dir(name); !folders[dir]; dir = path.Dir(dir) {
			folders[dir] = true
		}
	}
	add(layout.Record(r.Plugin))
	for _, f := range r.Files {
		add(f.Path)
	}
	return folders
}

// made returns the folders, config files and tables that ceconv made.
func (d *Destination) made() map[string]bool {
	all := map[string]bool{}
	for _, r := range d.records {
		made := r.folders()
		for _, e := range r.Entries {
			made[e.File] = true
			for key := range e.tables() {
				made[tableID(e.File, key)] = true
			}
		}
		for _, id := range r.Found {
			delete(made, id)
		}
		maps.Copy(all, made)
	}
	return all
}

// equals reports whether a stored record has the values of a new one. Encoding the new
// one to compare it would slow a run that changes nothing by about 4%.
func (r *Record) equals(next *Record) bool {
	var options bytes.Buffer
	_ = json.Compact(&options, r.Options) // a fault makes them differ
	stored := *r
	stored.Options, stored.read = options.Bytes(), nil
	return reflect.DeepEqual(&stored, next)
}

// reads reports whether a stored record says what text does, however it is spaced.
func (r *Record) reads(text string) bool {
	return string(r.read) == text || string(jsontext.File(r)) == text
}

// check refuses a record that claims what none may own.
func (d *Destination) check(r *Record) error {
	if r == nil || r.Plugin == "" {
		return errors.New("it names no plugin")
	}
	for _, f := range r.Files {
		if !d.mayOwnFile(f.Path) {
			return fmt.Errorf("it claims %q, which no plugin may own", f.Path)
		}
	}
	for _, e := range r.Entries {
		if !d.mayOwnEntry(e) {
			return fmt.Errorf("it claims %q, which no plugin may own", e)
		}
	}
	return nil
}

func (d *Destination) readRecords() error {
	own := d.abs(layout.Own)
	if d.Project != "" && ondisk.IsLink(own) {
		return linkRefused(own)
	}
	folders, err := os.ReadDir(own)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return readFailed(own, err)
	}
	records := make([]*Record, len(folders))
	err = parallel.NewPool().Each(len(folders), func(i int) (err error) {
		if folders[i].IsDir() {
			records[i], err = d.readRecord(path.Join(layout.Own, folders[i].Name(), path.Base(layout.Record("_"))))
		}
		return err
	})
	d.stored = map[string]*Record{}
	for _, r := range records {
		if r != nil {
			d.stored[r.Plugin] = r
		}
	}
	d.records = maps.Clone(d.stored)
	return err
}

// maxRecord is room for a plugin of 50,000 files.
const maxRecord = 64 << 20

// readRecord returns nil if there is no such file, or if it is empty, as a
// power cut can leave it.
func (d *Destination) readRecord(name string) (*Record, error) {
	file := d.abs(name)
	data, err := readFile(file, maxRecord)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(data) == 0 {
		return nil, nil
	} else if err != nil {
		return nil, readFailed(file, err)
	}
	r := &Record{read: data}
	err = json.Unmarshal(bom.Trim(data), r)
	switch {
	case r.Schema > schema:
		return nil, tooNew(file, r.Schema)
	case err != nil:
	case r.Schema < 1:
		err = errors.New("it has no schema number")
	case layout.Record(r.Plugin) != name:
		err = fmt.Errorf("it is the record of %q, in another plugin's folder", r.Plugin)
	default:
		err = d.check(r)
	}
	if err != nil {
		return nil, badRecord(file, err)
	}
	return r, nil
}
