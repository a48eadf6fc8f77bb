package guard

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"syscall"

	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/shell"
	"github.com/ceconv/ceconv/internal/validate"
)

// maxFindings is how many links or errors a report names.
const maxFindings = 20

const triage = `A broken link can mean that a file in use was deleted, so do not just remove it. Triage each one:
1. Was the target deleted or renamed? See git status --short -- FILE and git log --diff-filter=D -- FILE.
2. Who else calls it? See git grep -n NAME.
3. If code, a hook, a build or a test calls it, restore the file. If only documents do, update the link, or remove it if the file is gone on purpose.
`

// LinkCheck reports broken links in a Markdown file that was just edited.
func LinkCheck() hook.Builtin {
	return builtin("link-check", hook.PostToolUse, "Write|Edit",
		"Reports broken local links after a Markdown edit, and the validator's errors inside a plugin.", judgeLinks)
}

func judgeLinks(r *request) hook.Result {
	file, _ := shell.Literal(r.file).Path(r.dir)
	if !isMarkdown(file) || matchesAny(r.config.LinkCheck.Ignore, r.display(file)) {
		return hook.Result{}
	}
	text, err := readFile(file)
	if errors.Is(err, fs.ErrNotExist) { // a patch removed it
		return hook.Result{}
	}
	if err != nil {
		return hook.Result{Message: fmt.Sprintf("link-check did not check %s: %v.", r.display(file), err)}
	}
	var broken, faults []string
	for _, link := range validate.LocalLinks(string(text)) {
		if target := path.Join(path.Dir(file), link.File); missing(target) && !inSkillFolder(file, link.File) {
			broken = append(broken, fmt.Sprintf("%s:%d: %s (there is no %s)", r.display(file), link.Line, link.Destination, r.display(target)))
		}
	}
	for _, d := range validate.FileErrors(filepath.FromSlash(file)) {
		d.File = r.display(file)
		faults = append(faults, fmt.Sprintf("%v [%s]. %s %s", d, d.Rule, d.Why, d.Fix))
	}
	report := ""
	if len(broken) > 0 {
		report += "these links lead nowhere:" + listed(broken, maxFindings) + triage
	}
	if len(faults) > 0 {
		report += "ceconv validate finds errors in this file of the plugin:" + listed(faults, maxFindings)
	}
	if report == "" {
		return hook.Result{}
	}
	return deny("the edit is saved, but %s", report)
}

func missing(name string) bool {
	_, err := os.Stat(name)
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// inSkillFolder reports whether a link works from the folder of the skill that
// holds file. The model is told that folder, and looks there too.
func inSkillFolder(file, link string) bool {
	for dir := path.Dir(file); dir != path.Dir(dir); dir = path.Dir(dir) {
		if !missing(path.Join(dir, "SKILL.md")) {
			return !missing(path.Join(dir, link))
		}
	}
	return false
}
