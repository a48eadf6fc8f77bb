package model

// A Severity says how much a diagnostic matters.
type Severity string

// The severities.
const (
	Error   Severity = "error"   // something breaks
	Warning Severity = "warning" // something is lost or changes meaning
	Note    Severity = "note"    // worth knowing; nothing stops working
)

// A Diagnostic is one finding: the fault, its consequence and its remedy.
//
// What is about the one place. Why and Fix are the same for every place with
// the same cause, so that a report can group them.
type Diagnostic struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Pos
	Subject string `json:"subject,omitempty"` // the item's name, for a grouped report
	What    string `json:"what"`
	Why     string `json:"why"`
	Fix     string `json:"fix"`

	// Host is the title of the host that a finding is about, if other hosts can
	// have the same one. Two with the same Rule, Pos and Subject then say the same.
	Host string `json:"-"`
}

// Error returns the place and what happened. A failure that ends a whole call
// is returned as a Diagnostic.
func (d Diagnostic) Error() string {
	if d.File == "" {
		return d.What
	}
	return d.Pos.String() + ": " + d.What
}

// String is [Diagnostic.Error]. The place alone is d.Pos.String().
func (d Diagnostic) String() string { return d.Error() }
