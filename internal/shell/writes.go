package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/slice"
)

// A ChangeKind says what happens to a file.
type ChangeKind int

// The kinds of change.
const (
	Written ChangeKind = iota
	Removed
	MovedAway
)

// A Change is a file that a command changes.
type Change struct {
	Kind      ChangeKind
	Target    Word
	Dir       string // what a relative Target starts from
	Recursive bool   // a folder is removed with all that is in it

	// Sources is what cp or its like puts into Target, if that is a folder.
	Sources []Word
}

// Writes returns the files that c itself is known to write or remove: those of
// its redirections, and the operands of common file tools.
func (c Command) Writes() []Change {
	var changes []Change
	for _, r := range c.Redirects {
		if r.WritesFile() {
			changes = append(changes, Change{Target: r.Target, Dir: c.Dir})
		}
	}
	name, args := c.Name(), c.Args()
	switch name {
	case "rimraf", "del-cli":
		a := Flags{}.Parse(args)
		if a.Has("--dry-run") {
			return changes
		}
		for i, w := range a.Operands {
			if !w.Gaps && !w.Glob && strings.ContainsAny(w.Text, "*?") { // it expands wildcards itself
				a.Operands[i].Pattern, a.Operands[i].Glob = w.Text, true
			}
		}
		return append(changes, changed(Change{Kind: Removed, Dir: c.Dir, Recursive: true}, a.Operands)...)
	case "rm", "grm", "unlink", "shred", "trash":
		a := Flags{Valued: "ns"}.Parse(args)
		return append(changes, changed(Change{Kind: Removed, Dir: c.Dir, Recursive: name == "trash" || a.Has("-r", "-R", "--recursive")}, a.Operands)...)
	case "find", "gfind":
		if f := readFind(args); f.deletes {
			changes = append(changes, Change{Kind: Removed, Dir: c.Dir, Target: f.result})
		}
		return changes
	case "cp", "mv", "install", "ln", "rsync", "scp":
		return append(changes, copied(name, args, c.Dir)...)
	case "docker", "podman", "kubectl", "aws", "gsutil", "gcloud":
		if i := slices.IndexFunc(args, func(w Word) bool { return w.Text == "cp" }); i == 0 || i == 1 {
			return append(changes, copied("cp", args[i+1:], c.Dir)...)
		}
	case "git":
		return append(changes, gitChanges(c.AsGit())...)
	}
	return append(changes, changed(Change{Dir: c.Dir}, outputs(name, args))...)
}

// changed returns one change like the given one for each target.
func changed(like Change, targets []Word) []Change {
	changes := make([]Change, len(targets))
	for i, target := range targets {
		like.Target = target
		changes[i] = like
	}
	return changes
}

func copied(name string, args []Word, dir string) []Change {
	flags := Flags{Valued: "tS", Long: "target-directory suffix"}
	switch name {
	case "install":
		flags = Flags{Valued: "tSgmo", Long: "target-directory suffix group mode owner"}
	case "rsync":
		flags = Flags{Valued: "ef", Long: "exclude include exclude-from include-from filter rsh"}
	case "scp":
		flags = Flags{Valued: "cFiJloPS"}
	}
	a := flags.Parse(args)
	sources := a.Operands
	target, named := a.Value("-t", "--target-directory")
	switch {
	case name == "install" && a.Has("-d", "--directory"), name == "rsync" && a.Has("-n", "--dry-run"):
		return nil
	case named && strings.Contains(flags.Valued, "t"):
		target = concat([]Word{target, Literal("/")}, "")
	case len(sources) > 1:
		sources, target = sources[:len(sources)-1], sources[len(sources)-1]
	case name == "ln":
		target = Literal(".")
	default:
		return nil
	}
	changes := []Change{{Target: target, Dir: dir, Sources: sources}}
	if name == "mv" {
		changes = append(changes, changed(Change{Kind: MovedAway, Dir: dir}, sources)...)
	}
	return changes
}

func gitChanges(g Git) []Change {
	a := Flags{Valued: "sbB", Long: "source"}.Parse(g.Args)
	switch g.Sub {
	case "mv":
		return copied("mv", g.Args, g.Dir)
	case "rm":
		if a.Has("--cached", "-n", "--dry-run") {
			return nil
		}
		for i, w := range a.Operands {
			a.Operands[i] = pathspec(w)
		}
		if a.Has("--pathspec-from-file") {
			a.Operands = append(a.Operands, gap("${input}", true))
		}
		return changed(Change{Kind: Removed, Dir: g.Dir, Recursive: a.Has("-r")}, a.Operands)
	case "restore":
		if !a.Has("-S", "--staged") || a.Has("-W", "--worktree") {
			return changed(Change{Dir: g.Dir}, a.Operands)
		}
	case "checkout":
		if i := slices.IndexFunc(g.Args, func(w Word) bool { return w.Text == "--" }); i >= 0 {
			return changed(Change{Dir: g.Dir}, g.Args[i+1:])
		}
		if len(a.Operands) > 0 && !strings.HasPrefix(a.Operands[0].Text, ".") { // it may be a branch
			a.Operands = a.Operands[1:]
		}
		return changed(Change{Dir: g.Dir}, a.Operands)
	}
	return nil
}

// pathspec returns the files that git takes a word for.
func pathspec(w Word) Word {
	switch {
	case strings.HasPrefix(w.Text, ":"):
		return gap(w.Text, false)
	case !w.Glob && !w.Gaps && strings.ContainsAny(w.Text, "*?"): // git expands it, in every folder below
		folder, name := path.Split(w.Text)
		return Word{Text: w.Text, Pattern: folder + "**/" + name, Gaps: true, Found: true}
	}
	return w
}

// outputs returns the files that a program writes.
func outputs(name string, args []Word) []Word {
	switch name {
	case "tee", "sponge", "dos2unix", "unix2dos", "vi", "vim", "nvim", "nano", "ed", "ex", "emacs", "sudoedit":
		return Flags{}.Parse(args).Operands
	case "touch", "truncate":
		return Flags{Valued: "drst", Long: "date reference size"}.Parse(args).Operands
	case "sed", "gsed":
		if a, _, files := sed(args); a.Has("-i", "-I", "--in-place") {
			return files
		}
	case "perl", "ruby":
		if a := (Flags{Valued: "eEI", Attached: "iMmFCr", InOrder: true}).Parse(args); a.Has("-i") {
			return a.Operands
		}
	case "awk", "gawk":
		a := Flags{Valued: "Ffiv", Long: "include"}.Parse(args)
		if library, _ := a.Value("-i", "--include"); library.Text == "inplace" {
			return afterProgram(a, "-f")
		}
	case "yq", "sops":
		if a := (Flags{}).Parse(args); a.Has("-i", "--inplace", "--in-place") {
			return a.Operands[max(0, len(a.Operands)-1):]
		}
	case "sd":
		operands := Flags{Valued: "fn"}.Parse(args).Operands
		return operands[min(2, len(operands)):]
	case "patch":
		operands := Flags{Valued: "BDdFioprVYz"}.Parse(args).Operands
		return operands[:min(1, len(operands))]
	default:
		return namedOutputs(name, args)
	}
	return nil
}

// afterProgram returns the operands without the first, unless an option gives the program.
func afterProgram(a Args, option string) []Word {
	if a.Has(option) {
		return a.Operands
	}
	return a.Operands[min(1, len(a.Operands)):]
}

// namedOutputs returns the files that a program is told to write by an option.
func namedOutputs(name string, args []Word) []Word {
	var files []Word
	switch name {
	case "dd":
		for _, arg := range args {
			if strings.HasPrefix(arg.Text, "of=") {
				files = append(files, arg.From(len("of=")))
			}
		}
	case "openssl", "mkcert":
		for i := 1; i < len(args); i++ {
			if slice.Among(args[i-1].Text, "-out -keyout -key-file -cert-file") {
				files = append(files, args[i])
			}
		}
	case "curl":
		a := Flags{Valued: "oAbcdeEFHTuwxX", Long: "output"}.Parse(args)
		if files = a.values("-o", "--output"); a.Has("-O", "--remote-name") {
			files = append(files, downloads(a.Operands)...)
		}
	case "wget":
		a := Flags{Valued: "OoP", Long: "output-document"}.Parse(args)
		if files = a.values("-O", "--output-document"); files == nil && !a.Has("--spider") {
			return downloads(a.Operands)
		}
	case "sort", "gpg", "age", "age-keygen", "base64":
		return Flags{Valued: "o", Long: "output"}.Parse(args).values("-o", "--output")
	case "ssh-keygen":
		if a := (Flags{Valued: "abCfmNPtFR"}).Parse(args); !a.Has("-y", "-l", "-e", "-F") {
			return a.values("-f")
		}
	}
	return files
}

// downloads returns the names under which the addresses among words are saved.
func downloads(words []Word) []Word {
	var files []Word
	for _, address := range words {
		if strings.Contains(address.Text, "://") {
			files = append(files, Literal(path.Base(address.Text)))
		}
	}
	return files
}
