package cli

import (
	"fmt"
	"strings"

	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/base/secret"
	"github.com/ceconv/ceconv/model"
)

// An envelope is what every JSON answer starts with. Embed it.
type envelope struct {
	Schema      int                `json:"schema"`
	Diagnostics []model.Diagnostic `json:"diagnostics"`
}

func newEnvelope(diagnostics []model.Diagnostic) envelope {
	e := envelope{Schema: 1, Diagnostics: []model.Diagnostic{}}
	for _, d := range diagnostics {
		d.File, d.What, d.Subject = displayPath(d.File), secret.Mask(d.What), secret.Mask(d.Subject)
		e.Diagnostics = append(e.Diagnostics, d)
	}
	return e
}

// orEmpty returns a list that is [] in JSON rather than null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// printJSON writes a command's whole answer.
func (a *app) printJSON(answer any) error {
	// JSON may hold the upper controls as they are, and terminals obey them.
	var safe strings.Builder
	for _, r := range secret.MaskTokens(string(jsontext.File(answer))) {
		if r != '\n' && drivesTerminal(r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	a.progress.end()
	_, err := fmt.Fprint(a.stdout.w, safe.String())
	return err
}
