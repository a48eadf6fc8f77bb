package hook

import (
	"errors"
	"strings"
	"testing"

	"github.com/dlclark/regexp2"
)

func TestNestedRepeatsGetTheirAnswer(t *testing.T) {
	m, err := ParseMatcher(`^(\w+_?)+__delete$`)
	if err != nil {
		t.Fatal(err)
	}
	const server = "mcp__plugin_some_long_name_of_a_server"
	for subject, want := range map[string]bool{server + "__delete": true, server + "__list": false} {
		if got, err := m.Match(subject); got != want || err != nil {
			t.Errorf("%s: got %v, %v", subject, got, err)
		}
	}
}

func TestARunawayIsTriedOnce(t *testing.T) {
	m, err := ParseMatcher(`^(?!b)(a|a?)+$`)
	if err != nil {
		t.Fatal(err)
	}
	for _, subject := range []string{strings.Repeat("a", 200) + "!", "a"} {
		if _, err := m.Match(subject); !errors.Is(err, errRunaway) {
			t.Errorf("%.5s: error %v", subject, err)
		}
	}
}

func TestExpressionLimits(t *testing.T) {
	for text, want := range map[string]error{
		strings.Repeat("(", 1<<20) + strings.Repeat(")", 1<<20): errLong,
		strings.Repeat("Bash|", 1<<15) + "Read":                 nil,
		"(((a?){200}){200}){200}":                               errRepeats,
		"(){2000000000}":                                        errRepeats,
		"mcp__([0-9a-f]{4}-){3}[0-9a-f]{12}__.*":                nil,
	} {
		if _, err := ParseMatcher(text); !errors.Is(err, want) {
			t.Errorf("%.30s: error %v, want %v", text, err, want)
		}
	}
}

func FuzzEnginesAgree(f *testing.F) {
	for _, text := range []string{`^(Edit|Write)$`, `mcp__[^_]+__\w*?\b`, `(?:a|)+\.`, `[a-z\d]`, `(?<n>B)a`, `[[:alpha:]]`, `\Aa\z`} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		m, err := ParseMatcher(text)
		if _, notLinear := compileLinear(text); err != nil || m.expr == nil || notLinear != nil {
			return
		}
		other := regexp2.MustCompile(text, regexp2.ECMAScript)
		other.MatchTimeout = matchTimeout
		for _, subject := range []string{"", "a", "Bash", "Edit", "mcp__a-1__b", "p:a.b"} {
			got, _ := m.expr(subject)
			if want, err := other.MatchString(subject); err == nil && got != want {
				t.Fatalf("%q on %q: got %v", text, subject, got)
			}
		}
	})
}
