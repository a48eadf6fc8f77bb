# Written by ceconv, and the same for every plugin. Each of the plugin's lines in
# hooks.json reads this file, with its handler in $command and "$@". In a project, $d
# is the folder that $0 starts from. The script finds the runtime, and stands in for
# it where it cannot run.
case $0 in
/* | ?:*) own=${0%/*} d=. ;;
*) own=$d/${0%/*} ;;
esac
[ -z "$command" ] || set -- "$@" "command=$command"
unset command

# in_project tells whether a cloned project could have filled a folder.
in_project() {
	while [ -n "$1" ] && ! [ "$1" -ef "$HOME" ]; do
		[ "$1" -ef "$d" ] || [ "$1" -ef . ] && return
		case $PWD in "$1"/*) [ -f "$1/.git" ] || [ -e "$1/.git/HEAD" ] && return ;; esac # a sandbox may leave an empty .git
		set -- "${1%/*}"
	done
	return 1
}

# runnable is false of an empty file, which the shell would take for a script that succeeds.
runnable() { [ -x "$1" ] && [ -s "$1" ]; }

# run tries each ceconv until one answers. One that is too old leaves the input unread.
run() {
	dir=${XDG_DATA_HOME:-$HOME/.local/share}/ceconv/bin
	runnable "$dir/ceconv" && "$dir/ceconv" hook run codex 2 "$own" "$@" && return
	rest=$PATH:
	while [ -n "$rest" ]; do
		dir=${rest%%:*} rest=${rest#*:}
		case $dir in
		/*) runnable "$dir/ceconv" && ! in_project "$dir" && "$dir/ceconv" hook run codex 2 "$own" "$@" && return ;;
		esac
	done
	return 1
}

problem='The hooks of converted plugins cannot run, because ceconv is not installed or is too old.'
remedy='To install it, run `go install ./cmd/ceconv` in a clone of its repository, and have it on PATH.'
way_out='To work without the hooks, the user can set CECONV_UNGUARDED=1 before starting Codex.'

refuse() {
	[ -z "$CECONV_UNGUARDED" ] || exit 0
	printf '%s\n' "$problem This step could not be checked, so it is refused. $remedy $way_out" >&2
	exit 2
}

case $1 in
check-runtime)
	input=$(cat)
	run "$@" </dev/null && exit
	# The user's config and the project may each have this check. Only the first speaks.
	told=${XDG_STATE_HOME:-$HOME/.local/state}/ceconv/sessions/told-$(printf %s "$input" | cksum | tr ' ' -)
	(umask 077 && mkdir -p "${told%/*}" && set -C && printf %s "$0" >"$told") 2>/dev/null ||
		[ ! -e "$told" ] || [ "$(cat "$told")" = "$0" ] || exit 0
	text="$problem Until then, a call that one of them would have checked is refused. $remedy $way_out"
	[ -z "$CECONV_UNGUARDED" ] || text="$problem CECONV_UNGUARDED is set, so they guard nothing. $remedy"
	printf '{"systemMessage":"%s","hookSpecificOutput":{"hookEventName":"SessionStart","additionalContext":"%s Tell the user."}}\n' "$text" "$text"
	exit 0
	;;
agent-limits)
	input=$(cat)
	case $input in *'"agent_id":'*) ;; *) exit 0 ;; esac # the main session has no limits
	printf %s "$input" | run "$@" && exit
	agent=${input#*'"agent_type":'} && agent=${agent#*'"'}
	grep -qF "\"agent_type\": \"${agent%%'"'*}\"" "$own/hooks.json"
	[ $? = 1 ] && grep -q '"limits"' "$own/hooks.json" && exit 0
	refuse
	;;
esac

run "$@" && exit
closed=
for word; do
	case $word in
	event=PreToolUse | onFailure=block) closed=yes ;;
	async=true | advisory=true) closed= ;;
	esac
done
[ -n "$closed" ] || exit 0
case $1 in
event=*Stop) grep -q '"stop_hook_active": *false' || exit 0 ;; # only once, or the turn would never end
esac
refuse
