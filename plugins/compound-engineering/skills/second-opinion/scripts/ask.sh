#!/bin/sh
# Usage: ask.sh DOCUMENT...
# Asks the CLI named in CECONV_SECOND_OPINION to criticise the documents. It
# starts in an empty folder with its tools for reading off, so it sees no code.
set -eu

refuse() {
  printf 'What: %s\nWhy:  %s\nFix:  %s\n' "$1" "$2" "$3" >&2
  exit 1
}

cli=${CECONV_SECOND_OPINION:-}
case $cli in
  '') echo 'The second opinion is off.'; exit 0 ;;
  claude | codex | opencode | pi) ;;
  *) refuse "CECONV_SECOND_OPINION is '$cli'" 'It names the CLI to ask.' 'Set it to claude, codex, opencode or pi.' ;;
esac
command -v "$cli" >/dev/null ||
  refuse "$cli is not installed" 'CECONV_SECOND_OPINION names it.' 'Install it, or unset the variable.'
[ $# -gt 0 ] || refuse 'no document was given' 'The reader sees nothing else.' 'Pass the plan.'

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 1' INT TERM

echo 'Criticise these documents: gaps, risks, simpler options, and checks that prove too little. Worst first.' >"$work/prompt"
lines=0
for document; do
  [ -f "$document" ] || refuse "$document is not a file" 'Only documents are sent.' 'Check the path.'
  lines=$((lines + $(awk 'END { print NR }' <"$document")))
  { printf '\n--- %s ---\n' "${document##*/}"; cat <"$document"; } >>"$work/prompt"
done

if [ "$lines" -lt 300 ]; then
  seconds=120
elif [ "$lines" -le 800 ]; then
  seconds=180
else
  seconds=240
fi

case $cli in
  claude) set -- claude -p --strict-mcp-config --tools '' ;;
  codex) set -- codex exec --skip-git-repo-check --sandbox read-only -c features.shell_tool=false - ;;
  opencode) set -- env 'OPENCODE_PERMISSION={"*":"deny"}' opencode run ;;
  pi) set -- pi --print --no-session --no-tools ;;
esac

mkdir "$work/empty"
cd "$work/empty"
"$@" <"$work/prompt" >"$work/answer" 2>"$work/log" &
reader=$!

# macOS has no timeout(1).
(
  trap 'kill "$timer"; exit' TERM
  sleep "$seconds" &
  timer=$!
  wait "$timer" && : >"$work/late" && kill "$reader"
) >/dev/null 2>&1 &
watchdog=$!

status=0
wait "$reader" || status=$?
kill "$watchdog" 2>/dev/null || :

[ ! -e "$work/late" ] ||
  refuse "$cli gave no answer in $seconds seconds" "That is the limit for $lines lines." 'Go on without it.'
[ "$status" -eq 0 ] ||
  refuse "$cli failed with status $status" "$(tail -n 5 "$work/log" "$work/answer")" "Check that $cli is signed in and can reach its provider."
cat "$work/answer"
