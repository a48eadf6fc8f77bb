package ceconv_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ceconv/ceconv"
	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/dev/testenv"
	"github.com/ceconv/ceconv/model"
)

// A caller is a program that uses the library, with a copy of the example plugin.
type caller struct {
	ceconv.Config
	t *testing.T
}

func newCaller(t *testing.T) *caller {
	dir := testenv.TempDir(t)
	if err := os.CopyFS(filepath.Join(dir, "plugin"), os.DirFS("testdata/example")); err != nil {
		t.Fatal(err)
	}
	return &caller{ceconv.Config{Dir: dir, Home: testenv.TempDir(t)}, t}
}

func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (c *caller) plan(ctx context.Context, choices ceconv.Choices) (*ceconv.Plan, error) {
	lib := ceconv.New(c.Config)
	c.t.Cleanup(lib.Close)
	src := sure(lib.Open(c.t.Context(), ceconv.Request{Source: "plugin"}))
	return lib.PlanInstall(ctx, src, sure(lib.Places(ceconv.Where{Hosts: []string{"opencode"}})), choices, ceconv.PlanOptions{})
}

func (c *caller) install(choices ceconv.Choices) *ceconv.Plan {
	plan := sure(c.plan(c.t.Context(), choices))
	defer plan.Close()
	if err := plan.Apply(c.t.Context()); err != nil {
		c.t.Fatal(err)
	}
	return plan
}

func (c *caller) update() *ceconv.Plan {
	lib := ceconv.New(c.Config)
	plan := sure(lib.PlanUpdate(c.t.Context(), sure(lib.Places(ceconv.Where{Hosts: []string{"all"}})), nil, ceconv.PlanOptions{}))
	c.t.Cleanup(plan.Close)
	return plan
}

func TestTheProcessHasNoSayInWhereThingsGo(t *testing.T) {
	process := testenv.TempDir(t)
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"} {
		t.Setenv(name, process)
	}
	c := newCaller(t)
	t.Chdir(process)
	runtime := filepath.Join(c.Home, ".local/share/ceconv/bin/ceconv")

	plan := c.install(ceconv.Choices{})
	if _, err := os.Stat(runtime); err == nil {
		t.Error("the caller's own program was installed as the runtime")
	}
	if !slices.ContainsFunc(plan.All(), func(d model.Diagnostic) bool { return d.Rule == "runtime-missing" }) {
		t.Errorf("nothing says that the hooks cannot run: %v", plan.All())
	}
	c.Runtime = filepath.Join(testenv.WriteFiles(t, c.Dir, map[string]string{"given": "#!given"}), "given")
	c.install(ceconv.Choices{})
	if got := testenv.ReadFile(t, runtime); got != "#!given" {
		t.Errorf("the runtime is %.20q", got)
	}
	testenv.ReadFile(t, c.Home, ".config/opencode/agents/critic.md")
	if written := sure(os.ReadDir(process)); len(written) > 0 {
		t.Errorf("%v was written in the process's own folders", written)
	}
}

func TestAFaultInTheCallersConfigIsFoundInTheCallersHome(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", testenv.TempDir(t))
	c := newCaller(t)
	testenv.WriteFiles(t, c.Home, map[string]string{".config/ceconv/ceconv.toml": "[validate.severity]\nno-such-rule = \"error\"\n"})
	lib := ceconv.New(c.Config)
	defer lib.Close()
	findings := sure(lib.Validate(t.Context(), sure(lib.Open(t.Context(), ceconv.Request{Source: "plugin"})), ceconv.ValidateOptions{})).Findings
	want := model.Pos{File: filepath.Join(c.Home, ".config/ceconv/ceconv.toml"), Line: 2}
	if !slices.ContainsFunc(findings, func(f ceconv.Finding) bool { return f.Pos == want }) {
		t.Errorf("no finding is at %v: %v", want, findings)
	}
}

func TestACancelledContextEndsTheWaitForALockAndWritesNothing(t *testing.T) {
	c := newCaller(t)
	first := sure(c.plan(t.Context(), ceconv.Choices{}))
	defer first.Close()

	ctx, cancel := context.WithCancel(t.Context())
	c.Locked = func(ceconv.Place) { cancel() }
	if _, err := c.plan(ctx, ceconv.Choices{}); !errors.Is(err, context.Canceled) {
		t.Errorf("the second plan ends with %v", err)
	}
	if err := first.Apply(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("Apply ends with %v", err)
	}
	if _, err := os.Stat(first.Changes[0].Root); err == nil {
		t.Error("the root was made")
	}
}

func TestAnUpdateKeepsTheHostsOptionsAndWaitsForConsent(t *testing.T) {
	c := newCaller(t)
	c.install(ceconv.Choices{Options: emit.Settings{"agent-mode": "primary", "infer-temperature": "true"}})
	testenv.WriteFiles(t, c.Dir, map[string]string{
		"plugin/.mcp.json":       `{"mcpServers": {"db": {"command": "db"}}}`,
		"plugin/agents/scout.md": "---\nname: scout\ndescription: Reviews.\n---\nLook.\n",
	})
	plan := c.update()
	if err := plan.Apply(t.Context()); len(plan.Waiting) == 0 || err == nil {
		t.Fatalf("a new server came with no consent: %v, %v", plan.Waiting, err)
	}
	if err := errors.Join(plan.Accept(t.Context()), plan.Apply(t.Context())); err != nil {
		t.Fatal(err)
	}
	if agent := testenv.ReadFile(t, c.Home, ".config/opencode/agents/scout.md"); !strings.Contains(agent, "primary") || !strings.Contains(agent, "temperature") {
		t.Errorf("the new agent lacks the recorded options:\n%s", agent)
	}
}

func TestAYesToAnUpdateIsNoYesToWhatASetupLeftOut(t *testing.T) {
	c := newCaller(t)
	c.install(ceconv.Choices{})
	testenv.WriteFiles(t, c.Home, map[string]string{".claude/settings.json": `{"env": {"EDITOR": "ed"}, "permissions": {"deny": ["WebFetch"]}}`})
	lib := ceconv.New(c.Config)
	setup := sure(lib.PlanInstall(t.Context(), sure(lib.OpenSetup(t.Context(), "")), sure(lib.Places(ceconv.Where{Hosts: []string{"opencode"}})), ceconv.Choices{}, ceconv.PlanOptions{}))
	if err := setup.Apply(t.Context()); err != nil {
		t.Fatal(err)
	}
	setup.Close()
	testenv.WriteFiles(t, c.Dir, map[string]string{"plugin/.mcp.json": `{"mcpServers": {"db": {"command": "db"}}}`})
	plan := c.update()
	for _, want := range []string{"db", "EDITOR"} {
		if len(plan.Waiting) != 1 || plan.Waiting[0].Name != want || plan.MustAccept != (want == "db") {
			t.Fatalf("%v is waiting instead of %s, and must be accepted: %t", plan.Waiting, want, plan.MustAccept)
		}
		if err := plan.Accept(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAnOptionThatNoHostTakesIsBadUsage(t *testing.T) {
	for _, options := range []emit.Settings{{"agent-mode": "boss"}, {"colour": "red"}} {
		if _, err := newCaller(t).plan(t.Context(), ceconv.Choices{Options: options}); !errors.As(err, new(ceconv.UsageError)) {
			t.Errorf("%v gives %v", options, err)
		}
	}
}
