package cli

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"ceconv": func() { os.Exit(Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) },
	})
}

// TestScript runs testdata/script. In a script, $HOME is $WORK/home and $REPO
// is this repository. With UPDATE_SCRIPTS=1, a failing cmp rewrites its file.
func TestScript(t *testing.T) {
	repo, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:           "testdata/script",
		UpdateScripts: os.Getenv("UPDATE_SCRIPTS") != "",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":  cmdExits,
			"commit": cmdCommit,
			"expand": cmdExpand,
			"kit":    cmdKit,
			"mode":   cmdMode,

			"only-programs": cmdOnlyPrograms,
		},
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "home")
			env.Vars = append(env.Vars,
				"HOME="+home, "USERPROFILE="+home, "REPO="+repo,
				"COMPOUND_PLUGIN_GITHUB_SOURCE="+filepath.Join(env.WorkDir, "upstream"),
				"GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES="+filepath.Dir(env.WorkDir),
				"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
				"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
			)
			return os.MkdirAll(home, 0o755)
		},
	})
}

// cmdExits is "exits STATUS PROGRAM ARG...": the program must end with that status.
func cmdExits(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) < 2 {
		ts.Fatalf("usage: exits STATUS PROGRAM ARG...")
	}
	status := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// cmdCommit is "commit DIR [VARIABLE]": it commits all of DIR, which becomes a
// repository if it is not one, and puts the commit's hash in the variable.
func cmdCommit(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) == 0 {
		ts.Fatalf("usage: commit DIR [VARIABLE]")
	}
	for _, step := range [][]string{
		{"init", "-q", "--initial-branch=main"}, {"add", "-A"}, {"commit", "-q", "-m", "Change"},
		{"log", "-1", "--pretty=format:%H"},
	} {
		ts.Check(ts.Exec("git", append([]string{"-C", args[0]}, step...)...))
	}
	if len(args) > 1 {
		ts.Setenv(args[1], ts.ReadFile("stdout"))
	}
}

// cmdKit is "kit DIR": it copies the plugin testdata/kit to DIR.
func cmdKit(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) != 1 {
		ts.Fatalf("usage: kit DIR")
	}
	ts.Check(os.CopyFS(ts.MkAbs(args[0]), os.DirFS("testdata/kit")))
}

// cmdMode is "mode OCTAL FILE": the file must have those permissions.
func cmdMode(ts *testscript.TestScript, neg bool, args []string) {
	if len(args) != 2 {
		ts.Fatalf("usage: mode OCTAL FILE")
	}
	info, err := os.Stat(ts.MkAbs(args[1]))
	ts.Check(err)
	if got := fmt.Sprintf("%o", info.Mode().Perm()); (got == args[0]) == neg {
		ts.Fatalf("%s has mode %s", args[1], got)
	}
}

// cmdExpand is "expand FILE": it fills in the script's variables in the file.
func cmdExpand(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) != 1 {
		ts.Fatalf("usage: expand FILE")
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(os.Expand(ts.ReadFile(args[0]), ts.Getenv)), 0o644))
}

// cmdOnlyPrograms is "only-programs DIR NAME...": PATH becomes DIR, with links to
// those programs. No client that the machine has is then found.
func cmdOnlyPrograms(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) < 2 {
		ts.Fatalf("usage: only-programs DIR NAME...")
	}
	dir := ts.MkAbs(args[0])
	ts.Check(os.Mkdir(dir, 0o755))
	for _, name := range args[1:] {
		path, err := exec.LookPath(name)
		ts.Check(err)
		ts.Check(os.Symlink(path, filepath.Join(dir, name)))
	}
	ts.Setenv("PATH", dir)
}
