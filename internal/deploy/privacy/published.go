package privacy

import (
	"context"
	"path"
	"sync"

	"github.com/ceconv/ceconv/internal/base/env"
	"github.com/ceconv/ceconv/internal/base/gitignore"
	"github.com/ceconv/ceconv/model"
)

// Unpublished returns the files of a plugin in dir that must not be published:
// those that are private, and those that a clone of its repository would lack.
// Each has the verdict of [Judge].
func Unpublished(ctx context.Context, e env.Env, p *model.Plugin, dir string) map[string]Verdict {
	verdicts, ignores := Judge(ctx, e, p, dir, false), ignoredIn(p, dir)
	tracked := sync.OnceValue(func() map[string]bool { return trackedIn(ctx, e, dir) })
	for _, f := range p.Files {
		if _, judged := verdicts[f.Path]; !judged && path.Base(f.Path) != gitignore.File && ignores(f.Path) && !tracked()[f.Path] {
			verdicts[f.Path] = Shared
		}
	}
	return verdicts
}

// Scripts returns the text of a plugin's own scripts.
func Scripts(p *model.Plugin) string { return (&judge{Plugin: p}).readScripts() }
