package convert

import (
	"slices"
	"testing"

	"github.com/ceconv/ceconv/model"
)

func TestAHandlerThatTwoGroupsSelectRunsOnce(t *testing.T) {
	before := func(matcher, command string) *model.Hook {
		return &model.Hook{Event: "PreToolUse", Type: "command", Matcher: matcher, Command: command}
	}
	narrowed := before("Bash", "a")
	narrowed.If = "Bash(git *)"
	hooks := []*model.Hook{before("Bash", "a"), before("Write", "a"), before("Read", "a"), before("Bash", "b"), narrowed, before("Write|Bash", "a")}
	var got []string
	for _, h := range new(Job).joinSame(hooks) {
		got = append(got, h.Matcher+" "+h.If+h.Command)
	}
	if want := []string{"Read a", "Bash b", "Bash Bash(git *)a", "Write|Bash a"}; !slices.Equal(got, want) || hooks[0].Matcher != "Bash" {
		t.Errorf("got %q", got)
	}
}
