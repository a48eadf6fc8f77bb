package cli

import (
	"strings"
	"testing"
)

func TestProgressGivesWayToOutput(t *testing.T) {
	var screen strings.Builder
	a := &app{stdout: &printer{w: &screen}, stderr: &printer{w: &screen, terminal: true}}
	a.showProgress()
	a.progress.show("Receiving\x1b objects")
	a.progress.draw()
	a.stdout.printf("Done.\n")
	a.progress.draw()
	got := screen.String()
	if !strings.HasPrefix(got, "\r"+`Receiving\x1b objects (`) || !strings.HasSuffix(got, "  \rDone.\n") {
		t.Errorf("the screen got %q", got)
	}
}
