package state

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ceconv/ceconv/internal/base/bom"
	"github.com/ceconv/ceconv/internal/dev/testenv"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/project"
	"github.com/ceconv/ceconv/model"
)

const handWritten = `---
# Mine.
feature: search
plan_file: docs/plans/search.md
phase: plan-complete # for now
started: 2026-03-01
updated: "2026-03-02 10:00:00"
ticket: {id: 7, url: "https://example.com/7"}
remaining_gates: [review-code, deploy]
tasks:
  T1: {status: running, owner: me}
---

## Progress
* [x] Plan created
* [ ] Implementation
* [ ] Ask design

## Notes
- [ ] Implementation
---
Überall 検索.
`

func written(t testing.TB, content string) File {
	root := testenv.WriteFiles(t, t.TempDir(), map[string]string{".search.local.md": content})
	return File{project.Project{Root: root}, "search"}
}

func update(t *testing.T, f File, change func(*State) error) *State {
	t.Helper()
	s, err := f.Update(change)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestAnEditKeepsWhatTheUserWrote(t *testing.T) {
	for name, save := range map[string]func(string) string{
		"plain":        func(s string) string { return s },
		"BOM and CRLF": func(s string) string { return bom.Mark + strings.ReplaceAll(s, "\n", "\r\n") },
	} {
		t.Run(name, func(t *testing.T) {
			f := written(t, save(handWritten))
			s := update(t, f, func(s *State) error {
				s.SetTask("T1", Task{Status: "success"})
				return errors.Join(s.Set("phase", "work-complete"), s.Remove("remaining_gates", ReviewGate))
			})
			want := strings.NewReplacer(
				"plan-complete", "work-complete", `"2026-03-02 10:00:00"`, s.Updated.Format(time.RFC3339),
				"review-code, ", "", "running, owner: me}\n", "success, owner: me}\nschema: 1\nstate_version: 1\n",
				"* [ ] Implementation", "* [x] Implementation",
			).Replace(handWritten)
			if got := testenv.ReadFile(t, f.path()); got != save(want) {
				t.Errorf("got:\n%s\nwant:\n%s", got, want)
			}
		})
	}
}

func TestAFileSavedAsUTF16IsActiveAndDamaged(t *testing.T) {
	f := written(t, "\xff\xfe"+strings.Join(strings.Split("---\nplan_file: p.md\nphase: work\n---\n", ""), "\x00")+"\x00")
	if _, err := f.Load(); len(Active(f.Project)) != 1 || err == nil || !strings.Contains(err.Error(), "UTF-16") {
		t.Errorf("active: %v, error: %v", Active(f.Project), err)
	}
}

func TestADamagedFileIsNamedAndNeverTouched(t *testing.T) {
	const good = "---\nplan_file: p.md\nphase: work\n"
	for _, c := range []struct {
		content, cause string
		line           int
	}{
		{"", "does not start with frontmatter", 1},
		{good, "does not start with frontmatter", 1},
		{"---\n- a\n---\n", "not a list of keys", 2},
		{"---\nphase: work\n---\n", "no plan_file", 1},
		{"---\nplan_file: p.md\nphase: done\n---\n", `phase is "done", not one of plan,`, 3},
		{good + "mode: fast\n---\n", `mode is "fast"`, 4},
		{good + "phase: plan\n---\n", "already defined", 4},
		{good + "override_reason: hotfix: now\n---\n", "needs quotes", 4},
		{good + "updated: yesterday\n---\n", "is not a time", 4},
		{good + "remaining_gates: {a: b}\n---\n", "another kind of value", 4},
		{good + "schema: 2\nremaining_gates: {a: b}\n---\n", "has schema 2", 4},
		{good + "---\n" + strings.Repeat("x", 4<<20), "4 MiB", 0},
	} {
		f := written(t, c.content)
		nothing := func(*State) error { return nil }
		_, updateErr := f.Update(nothing)
		_, startErr := f.Start("p.md", true, nothing)
		_, finishErr := f.Finish(true, nothing)
		for _, err := range []error{updateErr, startErr, finishErr} {
			if d, _ := errors.AsType[model.Diagnostic](err); !strings.Contains(d.What, c.cause) || d.Line != c.line || d.File != f.path() || d.Fix == "" {
				t.Errorf("%.60q: got %v, want %q on line %d", c.content, err, c.cause, c.line)
			}
		}
		if testenv.ReadFile(t, f.path()) != c.content {
			t.Errorf("%.60q was changed", c.content)
		}
	}
}

func TestALooselyFilledHeaderOpens(t *testing.T) {
	f := written(t, "")
	testenv.WriteFiles(t, f.Project.Root, map[string]string{"p.md": "", f.Name(): "---\nfeature:\nplan_file: '" + f.Project.Path("p.md") +
		"'\nphase: plan\nbranch:\nstarted:\nremaining_gates: Review_Code, ship\n---"})
	s := update(t, f, func(s *State) error { return s.Set("branch", "main") })
	if s.Feature != "search" || s.PlanFile != "p.md" || s.Started.IsZero() || s.RemainingGates[0] != ReviewGate {
		t.Errorf("got %+v", s)
	}
}

func TestStartTakesUpAnOldState(t *testing.T) {
	got, err := written(t, handWritten).Start("docs/plans/search.md", false, func(*State) error { return nil })
	if err != nil || !got.Resumed || time.Since(got.State.Updated.Time) > time.Hour || got.State.Started.Month() != time.March {
		t.Errorf("got %+v, %v", got.State, err)
	}
}

func TestAStateFileThatIsALinkIsNotFollowed(t *testing.T) {
	f := written(t, handWritten)
	link := File{f.Project, "link"}
	if err := os.Symlink(f.Name(), link.path()); err != nil {
		t.Skip(err)
	}
	if _, err := link.Note(func(*State) {}); err == nil || testenv.ReadFile(t, f.path()) != handWritten {
		t.Errorf("the link was followed: %v", err)
	}
}

func TestEightWritersLoseNoUpdate(t *testing.T) {
	const writers, each = 8, 10
	f := written(t, handWritten)
	var group sync.WaitGroup
	for w := range writers {
		group.Go(func() {
			for i := range each {
				_, err := f.Note(func(s *State) { s.Decide(fmt.Sprint(w), fmt.Sprint(i)) })
				_, readErr := f.Load() // without the lock, and never half written
				if err := errors.Join(err, readErr); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	if s, err := f.Load(); err != nil || len(s.Decisions) != writers*each || s.Version != writers*each {
		t.Errorf("got %+v, %v", s, err)
	}
	if entries, _ := os.ReadDir(f.Project.Root); len(entries) != 1 {
		t.Errorf("files were left behind: %v", entries)
	}
}

func TestFrozenStateFiles(t *testing.T) {
	read := map[string]bool{}
	for _, name := range []string{"schema-1.md", "schema-1-evidence.md", "schema-1-awaits-user.md"} {
		frozen := testenv.ReadFile(t, "testdata", name)
		s, err := written(t, frozen).Note(func(*State) {})
		if err != nil {
			t.Fatal(err)
		}
		for field, value := range reflect.ValueOf(*s).Fields() {
			read[field.Name] = read[field.Name] || !field.IsExported() || !value.IsZero()
		}
		s.header = nil // so that every key is written anew
		got, err := s.format()
		if want := strings.Replace(frozen, "state_version: 12", "state_version: 13", 1); err != nil || string(got) != want {
			t.Errorf("%s: got %v:\n%s", name, err, got)
		}
	}
	for field, ok := range read {
		if !ok {
			t.Errorf("no sample has %s", field)
		}
	}
}

func TestLessonsOutliveTheFeature(t *testing.T) {
	f := written(t, testenv.ReadFile(t, "testdata", "schema-1.md"))
	if _, err := f.Finish(true, func(*State) error { return nil }); err != nil {
		t.Fatal(err)
	}
	if err := KeepLessons(f.Project, "read the THEME  before\nthe first paint"); err != nil {
		t.Fatal(err)
	}
	if got := testenv.ReadFile(t, f.Project.Path(LessonsFile)); got != testenv.ReadFile(t, "testdata", "lessons-1.json") || f.Project.Has(f.Name()) {
		t.Errorf("got %s", got)
	}
	testenv.WriteFiles(t, f.Project.Root, map[string]string{LessonsFile: `{"schema": 2, "lessons": {}}`})
	if err := KeepLessons(f.Project, "x"); err == nil || !strings.Contains(err.Error(), "schema 2") {
		t.Errorf("a newer file gave %v", err)
	}
}

func TestStaleness(t *testing.T) {
	for age, want := range map[time.Duration]Staleness{
		0: Fresh, Day - time.Second: Fresh, Day: Recent, 7 * Day: Recent,
		7*Day + time.Second: Stale, 30 * Day: Stale, 30*Day + time.Second: Expired,
	} {
		if got := StalenessAt(age); got != want {
			t.Errorf("at %v: got %s, want %s", age, got, want)
		}
	}
}

func TestCheckpointsByScopeAndMode(t *testing.T) {
	shown := map[Scope][]int{QuickFix: nil, SmallEnhancement: {2, 3}, Feature: {1, 2, 3}, MajorFeature: {1, 2, 3}, "": {1, 2, 3}}
	for scope, numbers := range shown {
		for _, mode := range append(Modes(), "") {
			for n := 1; n <= 3; n++ {
				c, err := CheckpointNamed(fmt.Sprint(n))
				if want := mode != Yolo && slices.Contains(numbers, n); err != nil || c.Due(mode, scope) != want {
					t.Errorf("checkpoint %d for %q in %q mode: want %t (%v)", n, scope, mode, want, err)
				}
			}
		}
	}
}

func TestSteps(t *testing.T) {
	want := []string{"none plan", "plan work", "plan work", "work review", "work review", "review compound", "review compound", "compound finish"}
	for i, phase := range Phases() {
		if last, next := phase.Steps(); last+" "+next != want[i] {
			t.Errorf("%s: got %s, then %s", phase, last, next)
		}
	}
}

func FuzzStateFile(f *testing.F) {
	f.Add(handWritten, "a: b")
	f.Add(testenv.ReadFile(f, "testdata", "schema-1.md"), "---")
	f.Add("---\nx: &p work\nplan_file: a\nphase: *p\n<<: {override_reason: b}\n---", "")
	f.Add(bom.Mark+"---\r\n{plan_file: a, phase: plan, remaining_gates: , tasks: ~}\r\n---\r\n", "null")
	f.Fuzz(func(t *testing.T, content, value string) {
		s, err := parse("f", []byte(content))
		var out []byte
		if err == nil {
			out, err = s.rewrite("f", func(s *State) error { return s.Set("override_reason", value) })
		}
		if err != nil {
			if d, ok := errors.AsType[model.Diagnostic](err); !ok || d.Fix == "" {
				t.Fatalf("not a diagnostic: %v", err)
			}
			return
		}
		before, _ := parse("f", []byte(content))
		after, err := parse("f", out)
		if err != nil || after.Override != OneLine(value) || after.Phase != before.Phase || after.Version != before.Version+1 ||
			!slices.Equal(after.RemainingGates, before.RemainingGates) || len(after.body) != len(before.body) {
			t.Fatalf("the edit gave %v:\n%q", err, out)
		}
	})
}

func BenchmarkUpdate(b *testing.B) {
	f := written(b, testenv.ReadFile(b, "testdata", "schema-1.md"))
	for b.Loop() {
		if _, err := f.Update(func(*State) error { return nil }); err != nil {
			b.Fatal(err)
		}
	}
}
