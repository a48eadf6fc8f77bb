package shell

import (
	"errors"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/testenv"
)

var testEnv = Env{Dir: "/p", Vars: map[string]string{"HOME": "/h"}}

// outline gives each command as its folder and words, with "?" after a word that is not certain.
func outline(line Line) string {
	var all []string
	for c := range line.All() {
		words := []string{c.Dir + ":"}
		for _, w := range c.Words {
			if !w.Known() {
				w.Text += "?"
			}
			words = append(words, "<"+w.Text+">")
		}
		if len(c.Words) > 0 {
			all = append(all, strings.Join(words, ""))
		}
	}
	return strings.Join(all, " ")
}

var parseCases = map[string]string{
	`a 'b c' "d\"\x" e\ f $'g\t' ""`:           "/p:<a><b c><d\"\\x><e f><g\t><>",
	`a ~ ~/x "~" "$HOME" $X "${Y:-z}" $PWD`:    "/p:<a></h></h/x><~></h><${X}?><${Y:-z}?></p>",
	`a x{1,{2,3}} {,b} '{c,d}' {}`:             "/p:<a><x1><x2><x3><b><{c,d}><{}>",
	`a "$(b)" # c`:                             "/p:<b> /p:<a><$(b)?>",
	"cat <<'E'\n$(a)\nE\ncat <<E\n$(b)\nE":     "/p:<cat> /p:<b> /p:<cat>",
	`cd x && a; (cd ..; b); c`:                 "/p:<cd><x> /p/x:<a> /p/x:<cd><..> /p:<b> /p/x:<c>",
	`cd x || a; b`:                             "/p:<cd><x> /p:<a> /p/x:<b>",
	`a || cd x; b`:                             "/p:<a> /p:<cd><x> :<b>",
	`cd $X; a; cd /y; b`:                       "/p:<cd><${X}?> :<a> :<cd></y> /y:<b>",
	`X='1 2'; a $X "$X"; read X; b $X`:         "/p:<a><1?><2?><1 2?> /p:<read><X> /p:<b><${X}?>",
	`X=1; if a; then X=2; fi; b $X`:            "/p:<a> /p:<b><${X}?>",
	`for f in 1 2; do a $f; done`:              "/p:<a><1?> /p:<a><2?>",
	`sudo -u x env -C y A=1 a -u`:              "/p:<sudo><-u><x><env><-C><y><A=1><a><-u> /p:<env><-C><y><A=1><a><-u> /p/y:<a><-u>",
	`xargs -n1 a`:                              "/p:<xargs><-n1><a> /p:<a><${input}?>",
	`find -exec a {} + -ok b \;`:               "/p:<find><-exec><a><{}><+><-ok><b><;> /p:<a><${found}?> /p:<b>",
	`sh -c 'cd x; a "$1"' sh y; b`:             "/p:<sh><-c><cd x; a \"$1\"><sh><y> /p:<cd><x> /p/x:<a><y?> /p:<b>",
	`echo ${x:$(a)} ${y[$(b)]} ${z/$(c)/$(d)}`: "/p:<a> /p:<b> /p:<c> /p:<d> /p:<echo><${x:$(a)}?><${y[$(b)]}?><${z/$(c)/$(d)}?>",
}

func TestParse(t *testing.T) {
	for source, want := range parseCases {
		line, err := Parse(source, testEnv)
		if got := outline(line); err != nil || got != want {
			t.Errorf("%s\n got %s, %v\nwant %s", source, got, err, want)
		}
	}
}

func TestRunawayLinesAreRefused(t *testing.T) {
	for name, source := range map[string]string{
		"subshells": strings.Repeat("( ", 1<<20),
		"sums":      "echo $((" + strings.Repeat("(", 1<<20),
		"wrappers":  strings.Repeat("sudo ", 1000) + "a",
		"braces":    "echo " + strings.Repeat("{a,b}", 40),
		"loops":     strings.Repeat("for i in 1 2 3 4; do ", 30) + "a" + strings.Repeat("; done", 30),
		"doubling":  "x=ab" + strings.Repeat("; x=$x$x", 60),
		"arrays":    "a=(x)" + strings.Repeat(`; a=("${a[@]}" "${a[@]}")`, 60),
		"comments":  strings.Repeat("a #\\\n", 10_000),
		"recursion": `x='eval "$x"'; eval "$x"`,
		"marks":     strings.Repeat("xargs -I i ", 60) + strings.Repeat("i", 1<<20),
		"length":    strings.Repeat("a", maxBytes+1),
	} {
		if _, err := Parse(source, testEnv); !errors.Is(err, errTooComplex) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestALongHeredocOrChainIsFollowed(t *testing.T) {
	for _, source := range []string{"cat <<E\n" + strings.Repeat("f({[$x]})\n", 20_000) + "E", strings.Repeat("a && ", 1000) + "b"} {
		if _, err := Parse(source, testEnv); err != nil {
			t.Error(err)
		}
	}
}

func TestQuotedWordsSurviveARealShell(t *testing.T) {
	words := []string{"", "plain", "a b", "it's", `"$HOME" \n`, "*", "~", "a=b", "if", "x\ny", "é!#&;", "{a,b}"}
	out, err := exec.Command(testenv.Program(t, "sh"), "-c", `printf '%s|' `+Join(words...)).Output()
	if want := strings.Join(words, "|") + "|"; err != nil || string(out) != want {
		t.Errorf("got %q, %v; want %q", out, err, want)
	}
}

func FuzzParse(f *testing.F) {
	for _, source := range slices.Concat(reading, notReading) {
		f.Add(source)
	}
	for source := range parseCases {
		f.Add(source)
	}
	f.Add(`cp -t a b; git -C x rm -r '*.c'; dd of=x; curl -Oo a b; ceconv state gate -- A=1 b; env -S'a b' c; find -delete`)
	f.Add(`f() { shift; "$@" ${1%.a} ${X:-b}; }; a=(1 "$(mktemp)"); f "${a[@]}"; find a b ! \( -ipath 'x*' -o -type d \) | xargs -0 $S uv run c`)
	f.Fuzz(func(t *testing.T, source string) {
		line, _ := Parse(source, testEnv)
		readOnly := ReadOnly(source) == nil
		for c := range line.All() {
			if writes := c.Writes(); readOnly && slices.ContainsFunc(c.Redirects, Redirect.WritesFile) {
				t.Errorf("%q passes as read-only, but writes %v", source, writes)
			}
		}
		// The parser drops or refuses some bytes that no command line can hold.
		if quoted, err := Parse("a "+Quote(source), Env{}); err == nil && !strings.ContainsAny(source, "\x00\r") {
			if words := quoted.Commands[0].Words; len(words) != 2 || words[1].Text != source {
				t.Errorf("%q came back as %v", source, words)
			}
		}
	})
}

func BenchmarkParse(b *testing.B) {
	for b.Loop() {
		if _, err := Parse(`cd web && CI=1 timeout 60 npm test -- --grep "a b" 2>&1 | tail -20`, testEnv); err != nil {
			b.Fatal(err)
		}
	}
}
