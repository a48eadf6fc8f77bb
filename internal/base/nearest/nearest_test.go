package nearest

import "testing"

func TestName(t *testing.T) {
	names := []string{"sonnet", "opus", "argument-hint", "Read", "Grep", "レビュー担当"}
	for word, want := range map[string]string{
		"sonet": "sonnet", "opsu": "opus", "argumentHint": "argument-hint", "read": "Read",
		"レビュ担当": "レビュー担当", "Search": "", "gpt": "", "": "",
	} {
		if got := Name(word, names); got != want {
			t.Errorf("Name(%q) = %q, want %q", word, got, want)
		}
	}
	if got := Hint("sonet", names); got != `; did you mean "sonnet"?` {
		t.Errorf("Hint = %q", got)
	}
}
