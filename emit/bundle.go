package emit

import (
	"encoding/json"
	"io"
	"io/fs"
	"strings"

	"github.com/ceconv/ceconv/model"
)

// A Bundle is one plugin, converted for one host. Its paths have slashes and
// start from the host's root, such as .opencode in a project.
type Bundle struct {
	Items       []Item
	Files       []File // sorted by path
	Entries     []Entry
	Effects     []Effect
	Diagnostics []model.Diagnostic

	// Next lists what the user must still do, in sentences.
	Next []string

	// Lasting holds those of Next that a user need do only once. Each has the config file
	// whose change makes it due again, or "".
	Lasting map[string]string

	// NeedsRuntime is set if the output calls the ceconv binary.
	NeedsRuntime bool
}

// A File is one file to write. It is either made by the target or copied.
type File struct {
	Path       string
	Executable bool

	// Umask holds the permission bits that the file must not have.
	Umask fs.FileMode

	// Content is the text of a file that the target made, or of a copied one
	// that the parser has read already.
	Content string

	// FS and Source name the original of a copied file. It is read only if
	// Content is empty. A file that is rewritten has only Source.
	FS     fs.FS
	Source string
}

// Open returns the file's content.
func (f File) Open() (io.ReadCloser, error) {
	if f.FS != nil && f.Content == "" {
		return f.FS.Open(f.Source)
	}
	return io.NopCloser(strings.NewReader(f.Content)), nil
}

// Text returns the file's content, or "" if its source cannot be read. Writing it reports that.
func (f File) Text() string {
	if f.FS == nil || f.Content != "" {
		return f.Content
	}
	text, _ := fs.ReadFile(f.FS, f.Source)
	return string(text)
}

// AddLasting adds a step to [Bundle.Next] and [Bundle.Lasting].
func (b *Bundle) AddLasting(step, dueWith string) {
	if b.Next = append(b.Next, step); b.Lasting == nil {
		b.Lasting = map[string]string{}
	}
	b.Lasting[step] = dueWith
}

// An Entry is one value to merge into a config file that the user owns.
type Entry struct {
	File string   // such as "config.toml"; its ending gives the format
	Key  []string // the path of keys to the value

	// Value is JSON, whatever the file's format. A JSON file must get its
	// strings as they are spelt here: an escape can hide text from a host
	// that substitutes before it parses.
	Value json.RawMessage

	// Append makes Value one element of the list at Key, instead of the
	// value at Key.
	Append bool
}

// An Effect is something that the user consents to by installing a bundle.
type Effect struct {
	Kind   string `json:"kind"`   // for people, such as "hook", "server", "command" (an inline one) or "permission"
	Name   string `json:"name"`   // the event, server, command or tool
	Detail string `json:"detail"` // what runs, is contacted or is granted

	// Plugin is whose it is, in a list that may hold several plugins' effects. A bundle leaves it empty.
	Plugin string `json:"plugin,omitempty"`
}
