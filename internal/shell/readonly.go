package shell

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/slice"
)

// ReadOnly returns nil if line is known only to read: it changes no file,
// reaches no network and runs no other code. The error says what is not known to.
func ReadOnly(line string) error {
	parsed, err := Parse(line, Env{})
	if err != nil {
		return err
	}
	if parsed.Defines || parsed.Evaluates {
		return errors.New("it has a function, arithmetic or an array, which can hide a command")
	}
	for c := range parsed.All() {
		if err := readsOnly(c); err != nil {
			return err
		}
	}
	return nil
}

// ReadsOnly reports whether c itself is known only to read, whatever it runs in turn.
func (c Command) ReadsOnly() bool { return readsOnly(c) == nil }

func readsOnly(c Command) error {
	for _, r := range c.Redirects {
		if r.WritesFile() {
			return fmt.Errorf("it writes to %s", r.Target.Text)
		}
		if r.Kind == Read && (strings.HasPrefix(r.Target.Text, "/dev/tcp/") || strings.HasPrefix(r.Target.Text, "/dev/udp/")) {
			return fmt.Errorf("%s opens a connection", r.Target.Text)
		}
	}
	for _, a := range slices.Concat(c.Assigns, c.Exports()) {
		local := len(c.Words) == 0 && shellVariable(a.Name)
		if !a.Harmless() && !local && (a.Name != "IFS" || c.Name() != "read") {
			return fmt.Errorf("%s can change what a program runs", a.Name)
		}
	}
	if len(c.Words) == 0 || c.Transparent() && c.Name() != "nohup" { // nohup may write nohup.out
		return nil
	}
	if !c.OnPath() || !programReads(c) {
		return fmt.Errorf("`%s` is not known to be read-only", c)
	}
	return nil
}

// alwaysRead lists the programs that no argument makes write or run anything.
const alwaysRead = ": [[ basename cat cd cksum cmp column comm cut df diff dirname du echo egrep exit expand expr false fgrep " +
	"fmt fold grep head hexdump id join jq ls md5 md5sum nl nproc od paste popd printenv ps pushd pwd readlink realpath rev " +
	"seq sha1sum sha256sum sha512sum shasum sleep stat strings tac tail tr true type uname unexpand wc which whoami zcat " +
	"break continue"

func programReads(c Command) bool {
	name, args := c.Name(), c.Args()
	if slice.Among(name, alwaysRead) {
		return true
	}
	if name == "printf" {
		return len(args) > 0 && !mayBeOption(args[0]) && !strings.HasPrefix(args[0].Text, "-v") && !strings.Contains(args[0].Text, "%n")
	}
	if name == "export" {
		return len(c.Exports()) == len(args)
	}
	if name == "test" || name == "[" { // -v evaluates an array's index
		return !slices.ContainsFunc(args, func(w Word) bool { return w.Text == "-v" || w.Splits })
	}
	if name == "xargs" {
		spec, _ := wrapperNamed(name)
		own := args[:len(args)-len(spec.Parse(args).Operands)]
		return !slices.ContainsFunc(own, mayBeOption) && !spec.Parse(args).Has("--process-slot-var")
	}
	for i, arg := range args {
		if arg.Text == "--" && slice.Among(name, "git rg") && (i == 0 || !strings.HasPrefix(args[i-1].Text, "-")) {
			break
		}
		if mayBeOption(arg) {
			return false
		}
	}
	return optionsRead(c)
}

// mayBeOption reports whether a gap in w could turn out to be an option.
func mayBeOption(w Word) bool {
	if !w.Gaps || strings.HasPrefix(w.Text, "~") && !w.Splits {
		return false
	}
	pattern := strings.ReplaceAll(w.Pattern, commitOrNothing, "")
	return w.Splits || strings.HasPrefix(pattern, "*") || strings.HasPrefix(pattern, "-")
}

// isOption reports whether w is an option, or may be.
func isOption(w Word) bool { return strings.HasPrefix(w.Text, "-") || mayBeOption(w) }

// anyOption parses args without trusting that a word is a value or follows "--",
// since either may itself be the value of an option that is not known here.
func anyOption(args []Word, valued string) Args {
	return Flags{Attached: valued}.Parse(slices.DeleteFunc(slices.Clone(args), func(w Word) bool { return w.Text == "--" }))
}

// optionsRead judges the programs that only read unless they are told otherwise.
func optionsRead(c Command) bool {
	args := c.Args()
	has := func(valued string, names ...string) bool { return anyOption(args, valued).Has(names...) }
	switch c.Name() {
	case "ceconv":
		return len(args) > 1 && args[0].Text == "state" && slice.Among(args[1].Text, "show plans check")
	case "git":
		return gitReads(c.AsGit())
	case "sed", "gsed":
		return sedReads(args)
	case "awk", "gawk", "mawk":
		return awkReads(args)
	case "find":
		return !slices.ContainsFunc(args, func(w Word) bool { return slice.Among(w.Text, "-delete -fls -fprint -fprint0 -fprintf") })
	case "rg":
		return !has("ABCEMTdefgjmrt", "--pre", "--hostname-bin")
	case "fd", "fdfind":
		return !has("EScdejot", "-x", "-X", "--exec", "--exec-batch")
	case "sort":
		return !has("STkt", "-o", "--output", "--compress-program")
	case "tree":
		return !has("", "-o", "-R")
	case "file":
		return !has("", "-C", "--compile")
	case "base64":
		return !has("", "-o", "--output")
	case "date":
		a := Flags{Valued: "dfr", Attached: "I", Long: "date file reference"}.Parse(args)
		return !a.Has("-s", "--set") && !slices.ContainsFunc(a.Operands, func(w Word) bool { return !strings.HasPrefix(w.Text, "+") })
	case "uniq", "xxd": // a second operand is the output
		return hasOneFile(c)
	case "read":
		return !slices.ContainsFunc(args, func(w Word) bool {
			return strings.Contains(w.Text, "[") || !harmlessVariable(w.Text) && !shellVariable(w.Text) && !strings.HasPrefix(w.Text, "-")
		})
	case "command":
		return Flags{InOrder: true}.Parse(args).Has("-v", "-V")
	case "set":
		return !slices.ContainsFunc(args, func(w Word) bool { return strings.Trim(w.Text, "-+euxo") != "" && w.Text != "pipefail" })
	case "env", "hostname":
		return len(args) == 0
	}
	return false
}

// hasOneFile reports whether uniq or xxd gets no more than one operand.
func hasOneFile(c Command) bool {
	args := c.Args()
	valued := "-f -s -w"
	if c.Name() == "xxd" {
		valued = "-c -g -l -o -s"
	}
	for len(args) > 1 && len(args[0].Text) > 1 && args[0].Text[0] == '-' && args[0].Text != "--" {
		if slice.Among(args[0].Text, valued) {
			args = args[1:]
		}
		args = args[1:]
	}
	return len(args) == 0 || len(args) == 1 && !args[0].Glob && !args[0].Found
}

func gitReads(g Git) bool {
	for _, o := range g.Global {
		key, _, _ := strings.Cut(strings.ToLower(o.Value.Text), "=")
		cosmetic := o.Name == "-c" && (key == "core.quotepath" || strings.HasPrefix(key, "color.") || o.Value.Text == "core.pager=cat")
		if !cosmetic && !slice.Among(o.Name, "-C -P --no-pager --no-optional-locks --literal-pathspecs --version") {
			return false
		}
	}
	a := anyOption(g.Args, "SGe")
	if a.Has("--output", "--ext-diff", "--open-files-in-pager") || g.Sub == "grep" && a.Has("-O") {
		return false
	}
	verb := ""
	if len(g.Args) > 0 {
		verb = g.Args[0].Text
	}
	switch g.Sub {
	case "branch", "tag":
		return gitLists(g)
	case "config":
		return slice.Among(verb, "get list") || Flags{Valued: "f", Long: "file", InOrder: true}.Parse(g.Args).Has("--get", "--get-all", "--get-regexp", "--list", "-l") ||
			strings.Contains(verb, ".") && len(g.Args) == 1 ||
			slice.Among(verb, "--global --local --system") && len(g.Args) == 2 && !isOption(g.Args[1]) && strings.Contains(g.Args[1].Text, ".")
	case "remote":
		return len(a.Operands) == 0 || verb == "get-url"
	case "stash":
		return slice.Among(verb, "list show")
	case "worktree":
		return verb == "list"
	case "submodule":
		return verb == "status"
	case "reflog":
		return !slice.Among(verb, "expire delete drop write")
	case "symbolic-ref":
		return len(a.Operands) == 1 && !a.Has("-d", "--delete")
	}
	return g.Sub == "" || slice.Among(g.Sub, "annotate blame cat-file check-attr check-ignore cherry count-objects describe diff diff-files "+
		"diff-index diff-tree for-each-ref grep log ls-files ls-tree merge-base name-rev range-diff rev-list rev-parse shortlog show "+
		"show-branch show-ref status version whatchanged")
}

// gitLists reports whether git branch or git tag only lists.
func gitLists(g Git) bool {
	const filters = "contains no-contains merged no-merged points-at sort format"
	a := Flags{Long: filters, Attached: "n"}.Parse(g.Args)
	for _, o := range a.Options {
		listing := slice.Among(strings.TrimLeft(o.Name, "-"), filters+" l n list show-current color no-color column no-column")
		if !listing && (g.Sub != "branch" || !slice.Among(o.Name, "-a -r -v --all --remotes --verbose")) {
			return false
		}
	}
	return len(a.Operands) == 0 || a.Has("-l", "--list")
}
