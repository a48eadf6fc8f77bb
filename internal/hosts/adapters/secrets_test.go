//go:build unix

package adapters

import (
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/hookdata"
)

func TestAHookSaysOnceWhichValueIsMissing(t *testing.T) {
	const variable = "CLAUDE_PLUGIN_OPTION_KEY"
	w := newWorld(t)
	dir := w.install(hookdata.Data{Plugin: "kit", Project: true, Private: []string{variable}, Handlers: []hookdata.Handler{before("true ${" + variable + "}")}})
	for _, told := range []bool{true, false} {
		if got := w.openCode(use("bash", "command", "ls"), dir); strings.Contains(got.Message, "needs the value "+variable) != told {
			t.Errorf("got %+v", got)
		}
	}
}
