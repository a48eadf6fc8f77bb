package shell

import "testing"

func TestListsOnly(t *testing.T) {
	for line, want := range map[string]bool{
		"ls -la src/*.go": true, "cd src && find . -name '*.go' | sort | head -n 20": true, "rg --files -g '*.go' | wc -l": true,
		"git ls-files 2>/dev/null": true, "Get-ChildItem -Recurse": true,

		"cat a": false, "ls; head a": false, "head < a": false, "sort -n a": false, "rg x": false, "rg -e --files a": false, "git show HEAD:a": false,
		"ls $(cat a)": false, "ls $(<a)": false, "find . -exec cat {} +": false, "ls | xargs head": false, "find -files0-from a": false,
		"sort --files=a": false, "head -n *": false, "Get-Content a": false, "ls 'a": false,
	} {
		if err := ListsOnly(line); (err == nil) != want {
			t.Errorf("%s: got %v", line, err)
		}
	}
}
