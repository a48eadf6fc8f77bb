#!/bin/sh
# Gives the answer that a word in its input asks for.
input=$(cat)
event=$1

say() { printf '{"hookSpecificOutput":{"hookEventName":"%s",%s}}\n' "$event" "$1"; }
decide() { say "\"permissionDecision\":\"$1\",\"permissionDecisionReason\":\"TOLD-why\""; }
block() { echo '{"decision":"block","reason":"TOLD-why"}'; }
rewrite() { say "\"updatedInput\":$1"; }
here=$CLAUDE_PROJECT_DIR

case $event:$input in
PreToolUse:*pre-exit2*) echo TOLD-why >&2; exit 2 ;;
PreToolUse:*pre-mute*) exit 2 ;;
PreToolUse:*pre-exit1*) echo TOLD-why >&2; exit 1 ;;
PreToolUse:*pre-deny* | PreToolUse:*pre-both*) decide deny ;;
PreToolUse:*pre-ask*) say '"permissionDecision":"ask","permissionDecisionReason":"Are you sure"' ;;
PreToolUse:*pre-allow*) say '"permissionDecision":"allow"' ;;
PreToolUse:*pre-block*) block ;;
PreToolUse:*pre-noise*) echo noise; decide deny ;;
PreToolUse:*pre-halt*) echo '{"continue":false,"stopReason":"TOLD-why"}' ;;
PreToolUse:*pre-context*) say '"additionalContext":"TOLD-why"' ;;
PreToolUse:*new-command*) rewrite '{"command":"touch rewritten-command"}' ;;
PreToolUse:*new-write*) rewrite '{"file_path":"'"$here"'/rewritten-write","content":"two\n"}' ;;
PreToolUse:*'"Edit"'*new-edit*) rewrite '{"file_path":"'"$here"'/new-edit","old_string":"one","new_string":"three"}' ;;
PostToolUse:*post-context*) say '"additionalContext":"TOLD-why"' ;;
PostToolUse:*post-exit2*) echo TOLD-why >&2; exit 2 ;;
PostToolUse:*post-block*) block ;;
PostToolUse:*post-plain*) echo TOLD-why ;;
PostToolUseFailure:*) say '"additionalContext":"TOLD-why"' ;;
PermissionRequest:*request-allow*) say '"decision":{"behavior":"allow"}' ;;
PermissionRequest:*request-deny*) say '"decision":{"behavior":"deny","message":"TOLD-why"}' ;;
UserPromptSubmit:*prompt-plain*) echo TOLD-why ;;
UserPromptSubmit:*prompt-context*) say '"additionalContext":"TOLD-why"' ;;
UserPromptSubmit:*'"/probe:greet Ann"'*) echo TOLD-why ;;
UserPromptSubmit:*prompt-exit2*) echo SHOWN-why >&2; exit 2 ;;
UserPromptSubmit:*prompt-block*) echo '{"decision":"block","reason":"SHOWN-why"}' ;;
SessionStart:*'"compact"'*) say '"additionalContext":"TOLD-compacted"' ;;
SessionStart:*) echo TOLD-start; echo 'export FROM_HOOK=TOLD-exported' >>"$CLAUDE_ENV_FILE" ;;
SubagentStart:*) say '"additionalContext":"TOLD-agent"' ;;
*Stop:*stop-always*) block ;;
*Stop:*'"stop_hook_active":true'*) ;;
*Stop:*stop-block*) block ;;
*Stop:*stop-exit2*) echo TOLD-why >&2; exit 2 ;;
Notification:*permission_prompt*) touch "$TMPDIR/notified" ;;
PreCompact:*) if [ -e "$here/keep" ]; then echo Not now >&2; exit 2; else echo TOLD-summary; fi ;;
esac
