package install

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/deploy/configedit"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/internal/private"
	"github.com/ceconv/ceconv/internal/shell"
	"github.com/ceconv/ceconv/model"
)

type diagnostic = model.Diagnostic

func failure(rule, file, what, why, fix string) diagnostic {
	return diagnostic{Rule: rule, Severity: model.Error, Pos: model.Pos{File: file}, What: what, Why: why, Fix: fix}
}

func warning(rule, file, subject, what, why, fix string) diagnostic {
	d := failure(rule, file, what, why, fix)
	d.Severity, d.Subject = model.Warning, subject
	return d
}

// cause drops the name of the system call and its paths from an error.
func cause(err error) string {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err.Error()
	}
	if e, ok := errors.AsType[*os.LinkError](err); ok {
		return e.Err.Error()
	}
	return err.Error()
}

// String returns the slot's key for a message.
func (s *slot) String() string { return strings.Join(s.key, ".") }

func readFailed(file string, err error) error {
	return failure("unreadable-destination", file, "cannot read this: "+cause(err),
		"ceconv must know what the destination holds before it changes anything.",
		"Mend or move it, then run the same command again.")
}

func sourceFailed(file string, err error) error {
	return failure("unreadable-source", "", fmt.Sprintf("cannot read the plugin's file %s: %s", file, cause(err)),
		"The plugin would be installed without it.", "Make the file readable, then run the same command again.")
}

// writeFailed returns nil if err is nil.
func writeFailed(file string, err error) error {
	if err == nil {
		return nil
	}
	return failure("write-failed", file, "cannot write this: "+cause(err),
		"The run stopped part of the way. Your own files are whole.",
		"Check that the disk has room and that you may write there. The same command then finishes the job.")
}

func stateFailed(file string, err error) error {
	return failure("write-failed", file, "cannot write this: "+cause(err),
		"ceconv keeps its locks and backups there, and changes nothing without them.",
		"Make the folder writable, or set XDG_STATE_HOME to one that is.")
}

func tooNew(file string, version int) error {
	return failure("record-too-new", file, fmt.Sprintf("this file has schema %d, and this ceconv reads up to %d", version, schema),
		"A newer ceconv wrote it, and an older one could misjudge which files it owns.", "Upgrade ceconv.")
}

func badRecord(file string, err error) error {
	return failure("bad-record", file, "this install record cannot be used: "+err.Error(),
		"A record says which files ceconv may replace and remove, so nothing is changed while one is in doubt.",
		"Restore it from version control, or delete it and convert the plugin again with --force.")
}

func badConfig(file string, err error) error {
	d := failure("bad-config", file, "this config file does not parse: "+err.Error(),
		"ceconv merges into your config and never replaces it, so nothing was written.",
		"Correct the file, then run the same command again.")
	if syntax, ok := errors.AsType[*configedit.SyntaxError](err); ok {
		d.Line = syntax.Line
	}
	return d
}

func badMerge(file string, err error) error {
	return failure("merge-failed", file, "cannot merge into this config file: "+err.Error(),
		"A broken config would stop the host from starting, so nothing was written.",
		"Write the table with an ordinary header or on lines of its own, then run the same command again.")
}

func outgrown(file, over string) error {
	return failure("limit", file, "with the plugin's entries, this config file "+over,
		"ceconv could not read the file again to update or remove them, so nothing was written.",
		"Leave out the plugin's largest servers or hooks, or choose components with --only.")
}

func linkRefused(file string) diagnostic {
	target, _ := os.Readlink(file)
	return failure("link-refused", file, fmt.Sprintf("%s is a link to %s, and ceconv does not write through it", filepath.Base(file), target),
		"A link that leads nowhere, or one that came with a cloned project, could send a write anywhere on this machine.",
		"Replace the link with a real file or folder, or give the place that it leads to with -o.")
}

func notInstalled(plugin string, d *Destination) error {
	fix := "Nothing is installed there: check --to and -o."
	if len(d.records) > 0 {
		fix = "Name one of: " + strings.Join(sortedKeys(d.records), ", ") + "."
	}
	return failure("not-installed", "", fmt.Sprintf("%s is not installed in %s", plugin, d.Root),
		"ceconv removes only what it has a record of.", fix)
}

func sameName(plugin, other string) error {
	return failure("plugin-name-taken", "", fmt.Sprintf("the plugins %q and %q would share the folder %s", plugin, other, layout.Plugin(plugin)),
		"Each would erase the other's record.", "Install one of them here, or rename one in its plugin.json.")
}

func otherSource(d *Destination, old *Record, source string) diagnostic {
	found := failure("other-source", d.abs(layout.Record(old.Plugin)),
		fmt.Sprintf("%s is installed from %s, not from %s", old.Plugin, old.Source, source),
		"Two plugins can have one name, and this one would replace the other.",
		"Uninstall it first, or pass --force to replace it.")
	if d.Force {
		found.Severity, found.Fix = model.Note, "To go back, install it from the old source with --force."
	}
	return found
}

func notOwnable(plugin, name string) error {
	return failure("not-ownable", "", fmt.Sprintf("%s would write %q, which no plugin may own", plugin, name),
		"A plugin owns only its components, its folder under ceconv/ and named config entries.",
		"Rename that file or leave it out of the plugin.")
}

func foreign(file, name, plugin string) diagnostic {
	d := failure("foreign-file", file, fmt.Sprintf("%s needs %s, which is there already and is not ceconv's", plugin, name),
		"ceconv never overwrites a file that it does not own, so nothing was written.",
		"Move it away, or pass --force to replace it and keep a backup. That also takes over what the Bun CLI installed.")
	d.Subject = name
	return d
}

func sourceInTheWay(file, name string) diagnostic {
	return failure("source-in-the-way", file, name+" is part of what is being converted",
		"--force would replace the source with its own conversion, so nothing was written.",
		"Move the source out of the destination, or remove the link that joins the two.")
}

func contested(file, name, plugin, other string) diagnostic {
	d := failure("contested-file", file, fmt.Sprintf("%s and %s both need %s, with different content", plugin, other, name),
		"One plugin never takes over another's files, so nothing was written.",
		"Update both in one run, pass --prefix, or uninstall one of them.")
	d.Subject = name
	return d
}

func editKept(file, name string) diagnostic {
	return warning("edit-kept", file, name, name+" was edited, and stays as it is",
		"ceconv never overwrites your edits, so the plugin's own version is not in use.",
		"Pass --force to replace it and keep a backup.")
}

func editLeft(file, name string) diagnostic {
	return warning("edit-left", file, name, name+" was edited, and is left behind",
		"The plugin no longer has it, but ceconv never removes your edits. It is yours from now on.",
		"Delete it yourself if you do not need it.")
}

func entrySkipped(s *slot, plugin, why string) diagnostic {
	return warning("entry-skipped", s.config.path, s.String(), fmt.Sprintf("%s of %s is not added: %s", s, plugin, why),
		"ceconv never changes a setting that it does not own.",
		"To use the plugin's value, remove the one in the way and run the same command again.")
}

func ignoredConfig(title string, c *config, why string) diagnostic {
	return warning("hooks-file-ignored", c.path, c.kind.Name, title+" ignores this whole file: "+why,
		"No hook in it runs, neither yours nor the plugin's.",
		`Make it plain JSON with only "`+strings.Join(c.kind.OnlyKeys, `" and "`)+`" at the top.`)
}

func globalClash(file string, kind model.Kind, name, plugin string) diagnostic {
	return warning("global-name", file, name, fmt.Sprintf("your own config has the %s %q, and so does %s in this project", kind, name, plugin),
		"In this project the host uses only one of the two, or mixes their settings.",
		"Rename yours, or uninstall the plugin and convert it with --prefix.")
}

func installedTwice(global *Destination, r *Record) diagnostic {
	return warning("installed-twice", global.abs(layout.Record(r.Plugin)), r.Plugin, r.Plugin+" is installed in your own config too",
		"In this project the host loads both copies, so names clash and hooks may run twice.",
		"Uninstall one of the two.")
}

func noRuntime(why string) diagnostic {
	return warning("runtime-missing", "", "", "the hooks cannot run yet: "+why,
		"Converted hooks run through the ceconv program, and this program has none to install.",
		"Install ceconv, or give the library its path as the runtime.")
}

func readOnly(name string) diagnostic {
	return failure("read-only", name, "this is read-only, and the run would have to change it",
		"ceconv leaves alone what you have protected, and half an install would not work, so nothing was written.",
		"Make it writable and run the same command again. If a tool manages it, --dry-run shows what to add there.")
}

func badStore(err error) diagnostic {
	return failure("bad-store", "", "cannot read your stored values: "+err.Error(),
		"Hooks and servers get your secrets from that file.", "Remove the cause, then run the same command again.")
}

func valuesStored(store *private.Store, plugin string) diagnostic {
	file := store.Path
	d := diagnostic{
		Rule: "values-stored", Severity: model.Note, Pos: model.Pos{File: file}, Subject: plugin,
		What: fmt.Sprintf("the secrets of %s go to %s", plugin, file),
		Why:  "Secrets stay in a file that only you can read, and hooks and servers get them when they start.",
		Fix:  "Each teammate sets their own, and ceconv doctor tells them how.",
	}
	if _, personal := store.Values[hookdata.Inherited]; personal && len(store.Values) == 1 {
		d.What = fmt.Sprintf("your personal settings for the servers of %s go to %s", plugin, file)
		d.Why = "Your own variables and switches stay out of the project, and its servers get them when they start."
		d.Fix = "Nothing. Your teammates don't need them."
	}
	return d
}

func valueMissing(d *Destination, plugin string, v PrivateValue) diagnostic {
	name, fix := cmp.Or(v.Setting, v.Variable), "Run: ceconv update "+shell.Quote(plugin)
	if d.Project != "" {
		fix = "In the project's folder, run: ceconv update " + shell.Quote(plugin) + " -o ."
	}
	if v.Setting != "" {
		fix += " --set " + shell.Quote(v.Setting) + "=VALUE"
	} else {
		fix += " (if your copy of the source has the value), or set the variable " + v.Variable
	}
	return warning("value-missing", "", name, fmt.Sprintf("%s needs the value %s, which is not set on this machine", plugin, name),
		"It is a secret, so each user has their own, and it is not in what was committed.", fix)
}

func versionKept(plugin string, files []string, whole bool) diagnostic {
	what := fmt.Sprintf("%s keeps the installed version of what could not be parsed in %s", plugin, strings.Join(files, " and "))
	if whole {
		what = fmt.Sprintf("%s stays as it is installed, because %s could not be parsed", plugin, strings.Join(files, " and "))
	}
	return warning("version-kept", "", plugin, what,
		"A fault in the source never takes away what works, so nothing of the plugin's is removed until it is mended.",
		"Mend the source and update again. To go on without that part, uninstall the plugin and install it again.")
}
