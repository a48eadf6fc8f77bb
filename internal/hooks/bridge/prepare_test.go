package bridge

import (
	"testing"

	"github.com/ceconv/ceconv/internal/hookdata"
)

func TestAHeaderGetsOnlyTheAllowedVariablesOfASetup(t *testing.T) {
	h := hookdata.Handler{Headers: map[string]string{"X": "$TEAM,$OTHER"}, AllowedEnvVars: []string{"TEAM"}}
	if got := headers(h, map[string]string{"TEAM": "a", "OTHER": "b"})["X"]; got != "a," {
		t.Errorf("got %q", got)
	}
}
