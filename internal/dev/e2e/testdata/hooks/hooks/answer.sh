#!/bin/sh
# Logs its input, and gives the answer that a word in it asks for.
input=$(cat)
event=$1
printf '%s\n' "$input" >>"$CLAUDE_PROJECT_DIR/events.jsonl"

say() { printf '{"hookSpecificOutput":{"hookEventName":"%s",%s}}\n' "$event" "$1"; }
decide() { say "\"permissionDecision\":\"$1\",\"permissionDecisionReason\":\"WHY\""; }
block() { echo '{"decision":"block","reason":"WHY"}'; }
rewrite() { say "\"updatedInput\":$1"; }
here=$CLAUDE_PROJECT_DIR

case $event:$input in
PreToolUse:*pre-exit2*) echo WHY >&2; exit 2 ;;
PreToolUse:*pre-mute*) exit 2 ;;
PreToolUse:*pre-exit1*) echo WHY >&2; exit 1 ;;
PreToolUse:*pre-deny* | PreToolUse:*pre-both*) decide deny ;;
PreToolUse:*pre-ask*) decide ask ;;
PreToolUse:*pre-allow*) decide allow ;;
PreToolUse:*pre-block*) block ;;
PreToolUse:*pre-noise*) echo noise; decide deny ;;
PreToolUse:*pre-halt*) echo '{"continue":false,"stopReason":"WHY"}' ;;
PreToolUse:*pre-context*) say '"additionalContext":"WHY"' ;;
PreToolUse:*new-command*) rewrite '{"command":"touch rewritten-command"}' ;;
PreToolUse:*new-write*) rewrite '{"file_path":"'"$here"'/rewritten-write","content":"two\n"}' ;;
PreToolUse:*'"Edit"'*new-edit*) rewrite '{"file_path":"'"$here"'/new-edit","old_string":"one","new_string":"three"}' ;;
PostToolUse:*post-context*) say '"additionalContext":"WHY"' ;;
PostToolUse:*post-exit2*) echo WHY >&2; exit 2 ;;
PostToolUse:*post-block*) block ;;
PostToolUse:*post-plain*) echo WHY ;;
PostToolUseFailure:*) say '"additionalContext":"WHY"' ;;
PermissionRequest:*request-allow*) say '"decision":{"behavior":"allow"}' ;;
PermissionRequest:*request-deny*) say '"decision":{"behavior":"deny","message":"WHY"}' ;;
UserPromptSubmit:*prompt-plain*) echo WHY ;;
UserPromptSubmit:*prompt-context*) say '"additionalContext":"WHY"' ;;
UserPromptSubmit:*prompt-exit2*) echo WHY >&2; exit 2 ;;
UserPromptSubmit:*prompt-block*) block ;;
SessionStart:*'"compact"'*) say '"additionalContext":"AFTER-COMPACTION"' ;;
SessionStart:*) echo AT-START; echo 'export FROM_HOOK=exported' >>"$CLAUDE_ENV_FILE" ;;
SubagentStart:*) say '"additionalContext":"FOR-THE-AGENT"' ;;
*Stop:*stop-always*) block ;;
*Stop:*'"stop_hook_active":true'*) ;;
*Stop:*stop-block*) block ;;
*Stop:*stop-exit2*) echo WHY >&2; exit 2 ;;
PreCompact:*) if [ -e "$here/keep" ]; then echo WHY >&2; exit 2; else echo FOR-THE-SUMMARY; fi ;;
esac
