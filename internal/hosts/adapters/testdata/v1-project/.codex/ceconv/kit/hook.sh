# Written by ceconv, and the same for every plugin. Each of the plugin's lines in
# hooks.json reads this file with $d set to the folder that $0 starts from, and its
# handler in "$@". It finds the runtime, and stands in for it where it cannot run.
own=${0%/*}
own=${d+$d/}$own

# The runtime is never taken from a part of PATH that a cloned project could fill.
runtime=${XDG_DATA_HOME:-$HOME/.local/share}/ceconv/bin/ceconv
project=${d-$PWD}
[ "$project" != "$HOME" ] || project=/dev/null
rest=$PATH:
while [ ! -x "$runtime" ] && [ -n "$rest" ]; do
	case ${rest%%:*}/ in
	"${project:-/dev/null}"/*) ;;
	/?*) runtime=${rest%%:*}/ceconv ;;
	esac
	rest=${rest#*:}
done

run() { [ -x "$runtime" ] && "$runtime" hook run codex 1 "$own" "$@"; }

off() {
	problem='is not installed'
	[ ! -x "$runtime" ] || problem='is too old for them, or their files are damaged'
	name=$(printf %s "${own##*/}" | tr -d '"\\[:cntrl:]')
	text="The hooks of $name cannot run, so they guard nothing: ceconv $problem. Install or update ceconv, and have it on PATH."
}

refuse() {
	off
	printf '%s %s\n' "$text" "$1" >&2
	exit 2
}

case $1 in
check-runtime)
	run "$@" && exit
	off
	printf '{"systemMessage":"%s","hookSpecificOutput":{"hookEventName":"SessionStart","additionalContext":"%s Tell the user."}}\n' "$text" "$text"
	exit 0
	;;
agent-limits)
	input=$(cat)
	case $input in *'"agent_id":'*) ;; *) exit 0 ;; esac # the main session has no limits
	printf %s "$input" | run "$@" && exit
	agent=${input#*'"agent_type":"'}
	grep -qF "\"agent_type\": \"${agent%%'"'*}\"" "$own/hooks.json"
	[ $? = 1 ] && grep -q '"limits"' "$own/hooks.json" && exit 0
	refuse 'An agent with limited tools can do nothing until then.'
	;;
esac

for word; do
	[ "$word" = onFailure=block ] || continue
	input=$(cat)
	printf %s "$input" | run "$@" && exit
	case $input in *'"stop_hook_active":true'*) exit 0 ;; esac
	refuse 'This step is blocked when its hook fails.'
done

[ -x "$runtime" ] || exit 0
exec "$runtime" hook run codex 1 "$own" "$@"
