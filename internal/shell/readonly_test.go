package shell

import "testing"

var reading = []string{
	"cat a.txt", `cat "$HOME/x" ~/y`, "ls -la src/*.go", "nl -ba a.go | sed -n '10,40p'", "head -n 5 a; tail -5 b; wc -l < c", "pwd && ls 2>/dev/null",
	"rg -n 'a|b' src", "rg --files -g '*.go' | sort | uniq -c | head", "rg --pretty -e x", "grep -rn TODO . 2>&1", "jq .a f.json", "diff <(sort a) <(sort b)",
	"sed -n 1,200p a", "sed -n '/^func /,/^}/p;$p' a", "sed -e 's/a/w/g' -e '3q' a", "sed -n '/[/]x/{p;n}' a", "sed 's|^./||' a", "sed -n '5,+3p' ~/a",
	"awk 'NR>=10 && NR<=20 {print $1}' a", "awk -F: '$1==\"a\" || $2' a",
	"find . -name '*.go' -not -path './vendor/*'", "find . -type f -exec grep -l x {} +", `find src -exec sed -n 1p {} \;`, "find . -print0 | xargs -0 wc -l",
	"git log --oneline -5", "git --no-pager diff main...HEAD -- src", "git -C sub show HEAD:a.go", "git status --short", "git blame -L 1,5 a", "git log -Soutput",
	"git branch -a", "git branch --show-current", "git branch --contains HEAD", "git tag -l 'v*'", "git remote -v", "git config --get user.name", "git stash list",
	"git grep -n x", "git ls-files | xargs grep -l x", `git diff -- "$f"`, `cd "$(git rev-parse --show-toplevel)" && ls`,
	"bash -lc 'cat a | head'", "timeout 5 /bin/cat a", "LC_ALL=C sort -k2 a", "GIT_PAGER=cat git log", "command -v go", "date +%F", "tree -L 2",
	`for f in a.go b.go; do echo "== $f"; sed -n 1,5p "$f"; done`, `for path in src/*.go; do nl "$path"; done`, `while IFS= read -r f; do cat "$f"; done < list`,
	"[ -f a ] && cat a", "[[ -d a ]] || echo no", `printf '%s\n' a`, "set -euo pipefail; ls", "cat <<E\nx\nE", "ceconv state show",
	"git diff $(git merge-base HEAD main)", "find . -name '*.go' -print0 | xargs -0 rg x", "awk '/a|b/ {print}' a", "awk '/@param|filesystem/' a",
	"echo $((-(6*7) + 1))", "export LC_ALL=C; ls", "git config --global user.name", "uniq -c -f 1 a", "xxd -l 16 a", "read -r -N 1 x",
}

var notReading = []string{
	"touch a", "rm a", "python3 -c pass", "go test ./...", "curl example.com", "tee a", "./cat a", "$CAT a", "sudo cat a", "nohup cat a", "cat 'a",
	"cat a > b", "cat a >> b", "ls &> b", "ls >& b", "cat <> a", "{ ls; } > b", "> b", `ls > "$f"`, "cat < /dev/tcp/localhost/1",
	"ls; touch a", "ls | sh", "cat $(touch a)", "cat <(touch a)", "cat <<E\n`touch a`\nE", "bash -c 'touch a'", "bash x.sh", `bash -c "$X"`, "eval ls", "source x",
	"sed -i s/a/b/ a", "sed -ni p a", "sed --in-pl p a", "sed -n 'w b' a", "sed 's/a/b/w c' a", "sed 's/a/b/e' a", "sed '1e id' a", "sed -f x a", "sed -e p -e 'W b' a",
	"sed -n '/[/]/w b/p' a", `sed -n "$X" a`, "sed p $FLAGS a", `X=-i; sed p "$X" a`, `x=a; while true; do sed p $x; x=-i; done`,
	`awk '{print > "b"}' a`, `awk 'BEGIN{system("id")}'`, `awk '{print | "sh"}' a`, "awk -f x a", "awk -i inplace 1 a",
	"find . -delete", "find . -exec rm {} +", "find . -fprint b", `find . -exec {} \;`, "find $X", "ls | xargs rm", "ls | xargs sed p", "fd -x rm",
	"rg --pre sh x", "rg --pre=sh x", "rg --hostname-bin x y", `rg -e -- "$X"`, "sort -o b a", "sort -ro b a", "sort --compress-program=sh a", "uniq a b", "xxd -r a b", "tree -o b", "date -s now",
	"git commit", "git checkout a", "git fetch", "git diff --output=b", "git log --output b", "git diff --ext-diff", "git grep -Osh x", "git -c core.pager=sh log",
	"git --exec-path=. log", "git branch new", "git branch -D a", "git branch -v new", "git tag v1", "git stash", "git config a.b c", "git config a.b --get", "git remote add a b", "git reflog expire",
	"git diff -S -- --output=b", "rg --glob -e --pre=sh x", "sed --expr 'w b' a", "sort -T -- -o b", "PATH=. ls", "PATH=.; ls", "export PATH=.", "GIT_EXTERNAL_DIFF=sh git diff", "env LD_PRELOAD=x ls", "read PATH", "printf -v PATH .",
	"ls() { cat a; }; ls", "x=$(cat a); echo $((x))", "[[ $x -eq 1 ]]", "echo ${x@P}", "test -v 'a[$(id)]'", "time -o b ls", "/usr/bin/time -o b ls", "ceconv state gate -- ls",
	"ls #\\\ntouch a", "ls \\\r\ntouch a", "xxd -ps a b", "uniq a -c", "find . -exec uniq {} +", "GIT_TRACE=/b git status", ": ${GIT_EXTERNAL_DIFF:=sh}; git diff",
	"ls {PATH}>/dev/null; ls", "coproc PATH { ls; }; ls", "printf %n PATH; ls", "RANDOM='a[$(id)]'", "ls *(e:id:)", "awk 'BEGIN{sys\\\ntem(1)}'",
	"awk '{x=1system(1)}'", "awk '{f=1; @f(1)}'", "awk 1 /inet/tcp/0/localhost/1", "git config --global a.b c", "git diff $(git rev-parse --output=b)",
	`x=a; y=b; while true; do sed p $x; x=$y; y=-i; done`, `sed p a "$(git merge-base a b)"-i`, "sed p a $(git merge-base -h)",
}

func TestReadOnly(t *testing.T) {
	for _, line := range reading {
		if err := ReadOnly(line); err != nil {
			t.Errorf("%s: %v", line, err)
		}
	}
	for _, line := range notReading {
		if ReadOnly(line) == nil {
			t.Errorf("%s passes", line)
		}
	}
}
