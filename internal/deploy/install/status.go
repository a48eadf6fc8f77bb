package install

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/model"
)

// A Status compares one record with the disk.
type Status struct {
	Record *Record

	// Edited and Missing list files by their path from the root, and entries
	// as [OwnedEntry.String] gives them.
	Edited, Missing []string

	// Interrupted is set if a run that was changing the plugin did not finish.
	Interrupted bool

	// HooksProblem says what in the root keeps its hooks from running, if anything.
	HooksProblem string

	// Unread is set if the host will not read its hooks from this place at all.
	Unread []model.Diagnostic

	// Diagnostics tell of values that the user must set, and of parts that are kept
	// at an earlier version.
	Diagnostics []model.Diagnostic
}

// Status returns the state of every installed plugin, sorted by name.
func (d *Destination) Status() ([]Status, error) {
	t := newTree()
	for _, r := range d.records {
		for _, owned := range r.Files {
			t.file(owned.Path)
		}
	}
	if err := d.probe(t); err != nil {
		return nil, err
	}
	statuses := make([]Status, 0, len(d.records))
	lists := map[string]*hookList{}
	for _, r := range d.Records() {
		s := Status{Record: r, Interrupted: d.interrupted[r.Plugin], Diagnostics: d.unset(r)}
		if len(r.Broken) > 0 {
			s.Diagnostics = append(s.Diagnostics, versionKept(r.Plugin, r.Broken, false))
		}
		s.checkFiles(d, t)
		if err := s.checkEntries(d, lists); err != nil {
			return nil, err
		}
		s.Unread = d.unreadError(r)
		statuses = append(statuses, s)
	}
	return statuses, nil
}

func (s *Status) checkFiles(d *Destination, t *tree) {
	// After a killed run a record may have two hashes for a path.
	intact := map[string]bool{}
	for _, owned := range s.Record.Files {
		intact[owned.Path] = intact[owned.Path] || t.files[owned.Path].disk.holds(owned.Hash)
	}
	for _, name := range sortedKeys(intact) {
		s.note(name, t.files[name].disk.exists, intact[name])
		if !t.files[name].disk.exists && s.Record.NeedsRuntime && d.carriesHooks(s.Record.Plugin, name) {
			s.HooksProblem = name + " is missing"
		}
	}
}

func (s *Status) checkEntries(d *Destination, lists map[string]*hookList) error {
	for _, e := range s.Record.Entries {
		c, err := d.config(e.File)
		if err != nil {
			return err
		}
		if !e.Append {
			value, _, ok := c.entry(e.Key)
			s.note(e.String(), ok, hashValue(value.Data) == e.Hash && !value.Commented)
			continue
		}
		if lists[e.String()] == nil {
			lists[e.String()] = readHookList(c, e.Key)
		}
		list := lists[e.String()]
		intact := len(list.byHash[e.Hash]) > 0
		present := intact || len(list.byCommand[e.Command]) > 0
		s.note(e.String(), present, intact)
		if why := c.ignored(); why != "" {
			s.HooksProblem = fmt.Sprintf("%s ignores %s: %s", d.Host.Title, e.File, why)
		} else if !present {
			s.HooksProblem = fmt.Sprintf("its %s hook is missing from %s", e.Key[1], e.File)
		}
	}
	return nil
}

func (s *Status) note(name string, present, intact bool) {
	list := &s.Edited
	if !present {
		list = &s.Missing
	} else if intact {
		return
	}
	if n := len(*list); n == 0 || (*list)[n-1] != name {
		*list = append(*list, name)
	}
}

// carriesHooks reports whether a file is glue: the host's, or data in the
// plugin's own folder that is not one of its bundled files.
func (d *Destination) carriesHooks(plugin, name string) bool {
	top, _, _ := strings.Cut(name, "/")
	return !isGitFile(name) && (path.Dir(name) == layout.Plugin(plugin) || slices.Contains(d.Host.Layout.Glue, top))
}
