package guard

import (
	"cmp"
	"errors"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/ceconv/ceconv/internal/base/ondisk"
	"github.com/ceconv/ceconv/internal/shell"
)

// deleted looks at what a removal would cost.
func (s step) deleted(target shell.Word, pattern string, recursive bool) (cost, error) {
	base, _ := doublestar.SplitPattern(pattern)
	if _, inside := within(physical(s.r.project), base); !inside {
		return nil, errors.New("it reaches outside the project")
	}
	if repositoryOf(physical(s.r.project)) == "" || !ondisk.Taken(s.r.project) {
		return nil, errors.New("the project is not in a git repository")
	}
	t, err := s.tree(s.r.project)
	if err != nil {
		return nil, err
	}
	starts, takes := []string{base}, func(name string) bool { return matches(pattern, name) || recursive && matches(pattern+"/**", name) }
	if !target.Found && !strings.Contains(pattern, "**") {
		var known bool
		if starts, known = expand(target, s.Dir); !known {
			return nil, errUnknownWords
		}
		takes = everything
	}
	var lost casualties
	output := len(starts) > 0 // whether all of it is build output, which other programs only add to
	for _, start := range starts {
		if start = follow(target, start); !recursive && !target.Found && isDir(start) {
			continue
		}
		name, inside := within(t.top, start)
		if !inside {
			return nil, errors.New("it reaches outside the project")
		}
		output = output && s.isOutput(t, name)
		if !output && !ondisk.Taken(start) && s.r.converted() && !path.IsAbs(target.Text) {
			return nil, errors.New("there is no such path here, and this host may run the command in another folder")
		}
		err = errors.Join(err, s.walk(t, start, takes, &lost))
	}
	if target.Found && target.Splits && recursive && t.hasSpaces() {
		err = errors.New("names that have a space are split (use find -exec, or -print0 with xargs -0)")
	}
	leaves := makesNoWork
	if output {
		leaves = func(c shell.Command) bool { return makesNoWork(c) || onlyBuilds(c, starts) }
	}
	return lost.cost(), cmp.Or(err, s.canLook(s.r.project, leaves))
}

// editedInScratch lists the edits to tracked files that a removal would lose in a
// folder such as tmp, where some projects keep sources.
func (s step) editedInScratch(pattern string) cost {
	project := physical(s.r.project)
	base, _ := doublestar.SplitPattern(pattern)
	name, inside := within(project, pattern)
	if !inside || !slices.ContainsFunc(elements(name), func(part string) bool { return isOneOf(part, projectCaches) }) || !ondisk.Taken(base) || repositoryOf(project) == "" {
		return nil
	}
	t, err := s.tree(project)
	if err != nil {
		return nil // by its name it can go
	}
	var lost casualties
	for file := range t.status {
		if full := path.Join(t.top, file); t.tracked[file] && (matches(pattern, full) || matches(pattern+"/**", full)) && ondisk.Taken(full) {
			lost.edited = append(lost.edited, file)
		}
	}
	slices.Sort(lost.edited)
	return lost.cost()
}

// isOutput reports whether name is a build's output, or will be once it exists.
func (s step) isOutput(t *tree, name string) bool {
	if ondisk.Taken(path.Join(t.top, name)) {
		return t.ignores(name) && t.remade(name)
	}
	if !isOneOf(path.Base(name), buildFolders+" "+buildFoldersIfIgnored) {
		return false
	}
	_, err := s.git(t.top, "check-ignore", "--quiet", "--", name+"/")
	return err == nil
}

// onlyBuilds reports whether c leaves the folders to a build: it is not seen to
// put files into them, or to change what git ignores.
func onlyBuilds(c shell.Command, folders []string) bool {
	return c.Name() != "git" && !slices.ContainsFunc(c.Writes(), func(change shell.Change) bool {
		name, known := change.Target.Path(change.Dir)
		return !known || strings.Contains(name, "/.git") || slices.ContainsFunc(folders, func(folder string) bool {
			_, inside := within(folder, name)
			return inside
		})
	})
}

func isDir(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && info.IsDir()
}
