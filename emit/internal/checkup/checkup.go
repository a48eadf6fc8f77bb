// Package checkup holds the words that the hosts' health checks share.
package checkup

import (
	"fmt"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/secret"
	"github.com/ceconv/ceconv/model"
)

// Renew is the remedy for a part that a client no longer loads.
const Renew = "If the client is a new release, install the newest ceconv and run ceconv update (in a project, with -o .)."

// Because quotes a client's reason for refusing something, if it gave one.
func Because(title, said string) string {
	if strings.TrimSpace(said) == "" {
		return title + " gave no reason."
	}
	return title + " says: " + brief(said)
}

// Blocking returns a problem that keeps a site's hooks and other parts from loading.
func Blocking(s emit.Site, rule, what, why, fix string) emit.Problem {
	return emit.Problem{Hooks: true, Parts: true, Diagnostic: model.Diagnostic{
		Rule: rule, Severity: model.Error, Pos: model.Pos{File: s.Root}, What: what, Why: why, Fix: fix,
	}}
}

// A Refusal is a client's own reason for not using its config.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Refused is the account of a client that does not start with this config.
func Refused(v emit.Visit, title, said string) (loaded emit.Loaded) {
	for _, s := range v.Sites {
		loaded.Problems = append(loaded.Problems, s.Problem(emit.Problem{Hooks: true, Parts: true, Diagnostic: model.Diagnostic{
			Rule: "client-refuses", Severity: model.Error,
			What: title + " cannot start with its present config",
			Why:  Because(title, said),
			Fix:  "Mend the file that it names. If ceconv wrote that file, run ceconv update --force (in a project, with -o .).",
		}}, nil)...)
	}
	return loaded
}

// Silent returns the error for a client that gave no answer, with the end of what it printed.
func Silent(printed string, cause error) error {
	printed = strings.TrimSpace(printed)
	if printed == "" {
		return cause
	}
	return fmt.Errorf("%w; it printed: %s", cause, brief(printed[strings.LastIndexByte(printed, '\n')+1:]))
}

func brief(text string) string {
	return fmt.Sprintf("%.400s", secret.Mask(strings.Join(strings.Fields(text), " ")))
}
