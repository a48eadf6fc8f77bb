package e2e

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/testenv"
	"github.com/ceconv/ceconv/model"
)

// Project is a scratch git repository and home for one client. Set its fields
// before starting the client.
type Project struct {
	Client Client
	Dir    string
	Home   testenv.Home
	Tmp    string // the client's TMPDIR

	Main      string   // the main checkout, if Dir is a linked worktree
	Auto      bool     // the terminal interface is started in a mode that approves every prompt, if it has one
	Subfolder string   // where the client starts, from Dir
	Env       []string // NAME=VALUE, for the client and for ceconv
	Args      []string // further arguments for the client
	Plugins   []string // folders that Claude Code loads; see Add
	Allow     []string // Claude Code's permission rules; at first, its common tools
	Approve   bool     // answer yes when the client asks for permission
	Attended  bool     // Claude Code asks too, where it would otherwise have nobody to ask
	Away      bool     // leave prompts for a plugin to answer, where one can
	Untrusted bool     // the user has not trusted the project, where the client asks that

	t      testing.TB
	packed map[model.Ref]string // the names in an installed package, by the short ones
}

// NewProject returns an empty project, or skips the test if the client cannot
// run here. The client's PATH does not lead to ceconv until [Project.OnPath].
func NewProject(t testing.TB, client Client) *Project {
	t.Helper()
	client.Require(t)
	base := testenv.TempDir(t)
	p := &Project{
		Client: client,
		Dir:    filepath.Join(base, "project"),
		Home:   testenv.Home{Dir: filepath.Join(base, "home")},
		Allow:  []string{"Bash", "Read", "Edit", "Write", "Agent", "Skill"},
		t:      t,
		// A client may refuse its sandbox to a home that is under TMPDIR.
		Tmp: filepath.Join(base, "tmp"),
	}
	for _, dir := range []string{p.Dir, p.Tmp, p.Home.Dir} {
		must(t, os.MkdirAll(dir, 0o755))
	}
	if prepare := client.Driver().Prepare; prepare != nil {
		must(t, prepare(p))
	}
	p.Git("init", "--quiet", "--initial-branch=main")
	return p
}

// NoGit makes the project a plain folder.
func (p *Project) NoGit() { must(p.t, os.RemoveAll(p.Path(".git"))) }

// OnPath puts ceconv on the client's PATH.
func (p *Project) OnPath() {
	p.Env = append(p.Env, "PATH="+filepath.Dir(testenv.Binary(p.t))+string(os.PathListSeparator)+os.Getenv("PATH"))
}

// Path returns the absolute form of a path from the project's root.
func (p *Project) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(p.Dir, name)
}

// Write adds files to the project. One that starts with "#!" can be run.
func (p *Project) Write(files map[string]string) { testenv.WriteFiles(p.t, p.Dir, files) }

// Read returns the text of a file, or "" if there is none.
func (p *Project) Read(name string) string {
	data, _ := os.ReadFile(p.Path(name))
	return string(data)
}

// Exists reports whether the project has that file or folder.
func (p *Project) Exists(name string) bool {
	_, err := os.Lstat(p.Path(name))
	return err == nil
}

// Add makes a plugin available in the project and returns what ceconv printed.
// Claude Code, the reference, loads the source itself.
func (p *Project) Add(source string, flags ...string) string {
	p.t.Helper()
	if p.Client.Driver().Reference {
		p.Plugins = append(p.Plugins, source)
		return ""
	}
	if p.Client.Driver().TopOnly && p.Subfolder != "" {
		flags = append([]string{"-o", p.Subfolder}, flags...) // as its users would; a later -o wins
	}
	return p.Ceconv(append([]string{"convert", "--to", p.Client.Host(), source}, flags...)...)
}

// Install installs a plugin in user scope and returns what ceconv printed.
func (p *Project) Install(source string, flags ...string) string {
	p.t.Helper()
	return p.Ceconv(append([]string{"install", "--to", p.Client.Host(), source}, flags...)...)
}

// Ceconv runs ceconv, which must succeed, and returns all that it printed.
func (p *Project) Ceconv(args ...string) string {
	p.t.Helper()
	return p.succeed(testenv.Binary(p.t), args)
}

// Git runs git, which must succeed, and returns all that it printed.
func (p *Project) Git(args ...string) string {
	p.t.Helper()
	return p.succeed("git", args)
}

// Exec runs a program in the project's root, with the project's environment,
// and returns all that it printed and its exit status.
func (p *Project) Exec(program string, args ...string) (string, int) {
	p.t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = p.Dir, p.environ()
	out, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		must(p.t, err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

func (p *Project) succeed(program string, args []string) string {
	p.t.Helper()
	out, status := p.Exec(program, args...)
	if status != 0 {
		p.t.Fatalf("%s %s: exit %d\n%s", filepath.Base(program), strings.Join(args, " "), status, out)
	}
	return out
}

func (p *Project) environ(extra ...string) []string {
	env := append(p.Home.Env("TMPDIR="+p.Tmp, "NO_COLOR=1"), extra...)
	return append(env, p.Env...)
}

// Roots returns each path under which the user may have trusted the project.
func (p *Project) Roots() []string {
	resolved, err := filepath.EvalSymlinks(p.Dir)
	must(p.t, err)
	return slices.Compact([]string{p.Dir, resolved, cmp.Or(p.Main, resolved)})
}

// Cwd is the folder in which the client starts.
func (p *Project) Cwd() string { return p.Path(p.Subfolder) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
