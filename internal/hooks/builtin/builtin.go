// Package builtin lists the hooks that are part of the binary.
package builtin

import (
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/hooks/builtin/formatter"
	"github.com/ceconv/ceconv/internal/hooks/builtin/guard"
	"github.com/ceconv/ceconv/internal/hooks/builtin/learn"
	"github.com/ceconv/ceconv/internal/hooks/builtin/router"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow"
)

// All returns what "ceconv hook NAME" can run, and decides what a crash means
// for each. A guard against lasting harm refuses the call. The workflow's gate
// asks, since it sees every command and few of them ship anything. The others
// only report the crash: blocking would trap a session, and protect nothing.
func All() []hook.Builtin {
	onCrash := func(d hook.Decision, b hook.Builtin) hook.Builtin {
		b.OnCrash = d
		return b
	}
	return []hook.Builtin{
		onCrash(hook.Deny, guard.BashGuard()),
		onCrash(hook.Deny, guard.SecretGuard()),
		onCrash(hook.Deny, guard.DeletionGuard()),
		guard.LinkCheck(),
		guard.Permitter(),
		onCrash(hook.Ask, workflow.GateHook()),
		workflow.ResumeHook(),
		workflow.StopHook(),
		workflow.SpawnHook(),
		workflow.ContractHook(),
		router.Hook(),
		formatter.Hook(),
		learn.Hook(),
	}
}
