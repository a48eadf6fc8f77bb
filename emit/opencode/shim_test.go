package opencode

import (
	"encoding/json"
	"testing"

	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/dev/testenv"
)

// The sample is what users have committed: it must never be edited.
func TestFrozenValuesOpenWhole(t *testing.T) {
	frozen := testenv.ReadFile(t, "testdata", "values-1.json")
	var v values
	if err := json.Unmarshal([]byte(frozen), &v); err != nil {
		t.Fatal(err)
	}
	if again := string(jsontext.File(v)); again != frozen {
		t.Errorf("the sample reads as:\n%s", again)
	}
}
