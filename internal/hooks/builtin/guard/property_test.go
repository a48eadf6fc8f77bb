package guard

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/shell"
)

// check runs a property from a fixed seed, unless -rapid.seed gives another.
func check(t *testing.T, property func(*rapid.T)) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "1000", "rapid.nofailfile": "true"} {
			if err := flag.Set(name, value); err != nil {
				t.Fatal(err)
			}
		}
	}
	rapid.Check(t, property)
}

// In a frame, LINE is a command line as it is, WORD the same as one quoted word,
// and OTHER a second line.
var (
	chains = []string{"LINE\nOTHER", "OTHER\nLINE", "{ OTHER\n} && { LINE\n}", "{ OTHER\n} || { LINE\n}", "{ LINE\n} | { OTHER\n}",
		"{ OTHER\n} &\nLINE", "( LINE\n)", "if OTHER\nthen LINE\nfi", "for i in 1 2; do LINE\ndone", "time { LINE\n}",
		"bash -c WORD", "CI=1 timeout 5 sh -ec WORD", "env TZ=UTC nice -n 1 bash -c WORD"}
	disguises = []string{"sudo -u root sh -c WORD", "eval WORD", "echo \"$( LINE\n)\"", "x=$( LINE\n)", "cat <( LINE\n)", "f() { LINE\n}",
		"while true; do LINE\ndone", "case x in x) LINE\n;; esac", "ls | xargs -n1 sh -c WORD", "trap WORD EXIT", "g() { \"$@\"; }; g sh -c WORD", "bash <<< WORD"}
)

func frame(t *rapid.T, line string, frames, others []string) string {
	for range rapid.IntRange(1, 3).Draw(t, "depth") {
		other := rapid.SampledFrom(others).Draw(t, "other")
		line = strings.NewReplacer("LINE", line, "WORD", shell.Quote(line), "OTHER", other).Replace(rapid.SampledFrom(frames).Draw(t, "frame"))
	}
	return line
}

func TestWrappingOrChainingIsNeverMilder(t *testing.T) {
	s := imaginary(t)
	var commands []string
	for _, c := range readCases(t) {
		commands = append(commands, c.Input["command"])
	}
	for _, c := range slices.Concat(readSpellings(t, "bash-guard.txt"), readSpellings(t, "secret-guard.txt")) {
		commands = append(commands, c.command)
	}
	commands = slices.DeleteFunc(commands, func(c string) bool { return c == "" })
	others := slices.DeleteFunc(slices.Clone(commands), func(c string) bool { return strings.Contains(c, "cd") || strings.Contains(c, "pushd") })
	check(t, func(rt *rapid.T) {
		inner := rapid.SampledFrom(commands).Draw(rt, "command")
		outer := frame(rt, inner, slices.Concat(chains, disguises), others)
		for _, b := range []hook.Builtin{BashGuard(), SecretGuard()} {
			if alone, framed := s.bash(t, b, inner), s.bash(t, b, outer); framed.Decision < alone.Decision {
				rt.Fatalf("%s: %s for %q, but %s for %q\n%s", b.Name, alone.Decision, inner, framed.Decision, outer, framed.Reason)
			}
		}
	})
}

func TestPermitterNeverApprovesAPartThatIsNotAllowed(t *testing.T) {
	s := withRules(t, nil)
	allowed := []string{"make", "npm test -- -u", "CI=1 git status", "timeout 5 cat a"}
	refused := []string{"id", "npm install", "make all", "git clean -f", "git commit", "timeout 5 id", "PATH=. make", "make > out", "sudo make", "./git log"}
	check(t, func(rt *rapid.T) {
		good := frame(rt, rapid.SampledFrom(allowed).Draw(rt, "allowed"), chains, allowed)
		if got := s.bash(t, Permitter(), "CI=1 make\n"+good); got.Decision != hook.Allow {
			rt.Fatalf("did not approve %q", good)
		}
		bad := frame(rt, rapid.SampledFrom(refused).Draw(rt, "refused"), slices.Concat(chains, disguises), allowed)
		if got := s.bash(t, Permitter(), "CI=1 make\n"+bad); got.Decision != hook.Pass {
			rt.Fatalf("approved %q", bad)
		}
	})
}
