package ceconv

import (
	"github.com/ceconv/ceconv/internal/validate/baseline"
	"github.com/ceconv/ceconv/model"
)

// A Baseline is the findings that a repository has accepted for now, so that its
// CI fails only on new ones. It holds no line numbers, so edits elsewhere in a
// file do not disturb it.
type Baseline struct{ accepted *baseline.Baseline }

// ReadBaseline reads a file that [Converter.WriteBaseline] wrote.
func (c *Converter) ReadBaseline(file string) (*Baseline, error) {
	accepted, err := baseline.Read(c.env, file)
	if err != nil {
		return nil, err
	}
	return &Baseline{accepted}, nil
}

// WriteBaseline makes a file that accepts exactly these findings. Its paths start
// at its own folder, so it can be committed. It replaces no file but a baseline.
func (c *Converter) WriteBaseline(file string, findings []Finding) error {
	return baseline.Write(c.env, file, diagnosticsOf(findings))
}

// Filter returns the findings that are new, and how many of the baseline's did not
// occur. If a file has more of one finding than it had, they are all returned,
// since any of them may be the new one.
func (b *Baseline) Filter(findings []Finding) (fresh []Finding, gone int) {
	indexes, gone := b.accepted.Compare(diagnosticsOf(findings))
	for _, i := range indexes {
		fresh = append(fresh, findings[i])
	}
	return fresh, gone
}

func diagnosticsOf(findings []Finding) []model.Diagnostic {
	all := make([]model.Diagnostic, len(findings))
	for i, f := range findings {
		all[i] = f.Diagnostic
	}
	return all
}
