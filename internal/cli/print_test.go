package cli

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/model"
)

const hostile = "a\x1b[2J\u009b31m\r\nerror: forged\u202e\x7f"

func TestTextCannotDriveTheTerminal(t *testing.T) {
	var out strings.Builder
	newPrinter(&out).diagnostic(model.Diagnostic{
		Rule: "r", Severity: model.Warning, Pos: model.Pos{File: "f\a\x9b.md", Line: 2},
		What: hostile, Why: "naïve 日本語", Fix: "None.",
	})
	want := "f\\a\ufffd.md:2: warning: " + `a\x1b[2J\u009b31m\r\nerror: forged\u202e\x7f [r]` +
		"\n  Why: naïve 日本語\n  Fix: None.\n"
	if out.String() != want {
		t.Errorf("got  %q\nwant %q", out.String(), want)
	}
}

func TestJSONCannotDriveTheTerminal(t *testing.T) {
	var out strings.Builder
	if err := (&app{stdout: newPrinter(&out)}).printJSON(hostile); err != nil {
		t.Fatal(err)
	}
	if strings.ContainsFunc(strings.TrimSpace(out.String()), drivesTerminal) {
		t.Errorf("%q holds a control character", out.String())
	}
	var back string
	if err := json.Unmarshal([]byte(out.String()), &back); err != nil || back != hostile {
		t.Errorf("read back %q, %v", back, err)
	}
}

func TestColourOnATerminal(t *testing.T) {
	var out strings.Builder
	(&printer{w: &out, colour: true}).printf("%s", bold("\x1b"))
	if want := "\x1b[1m\\x1b\x1b[0m"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}
