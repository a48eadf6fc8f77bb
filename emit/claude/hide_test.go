package claude

import (
	"strings"
	"testing"
)

func TestANameIsHiddenHoweverItIsWritten(t *testing.T) {
	for _, fields := range []string{"name: a", `"name": a`, "name : a", "name: >-\n  a", "name:\n  a", "{name: a, description: b}"} {
		text := "---\n" + fields + "\n---\nname: text\n"
		if got := hideName(text); strings.Count(got, hiddenName) != 1 || !strings.HasSuffix(got, "---\nname: text\n") {
			t.Errorf("%q gives %q", fields, got)
		}
	}
}
