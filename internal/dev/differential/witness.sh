#!/bin/sh
# Notes what a hook is given, and answers nothing. See witness.go.
input=$(cat)
transcript=
case $input in
  *'"hook_event_name":"Stop"'*)
    path=${input#*'"transcript_path":"'}
    transcript=$(mktemp "$WITNESS_LOG.XXXXXX")
    cat "${path%%\"*}" >"$transcript"
    ;;
esac
[ "$0" -ef "$CLAUDE_PLUGIN_ROOT/witness.sh" ] && root="the plugin's folder, ${CLAUDE_PLUGIN_ROOT##*/}"
[ -d "$CLAUDE_PLUGIN_DATA" ] && data="a folder"
printf '%s\037' "$input" "$(pwd -P)" "$transcript" \
  "CLAUDE_PLUGIN_ROOT=$root" "CLAUDE_PLUGIN_DATA=$data" "CLAUDE_ENV_FILE=${CLAUDE_ENV_FILE:+a path}" \
  "CLAUDE_PROJECT_DIR=$CLAUDE_PROJECT_DIR" "CLAUDE_CODE_SESSION_ID=$CLAUDE_CODE_SESSION_ID" "CLAUDECODE=$CLAUDECODE" \
  "$(printf '\036')" >>"$WITNESS_LOG"
