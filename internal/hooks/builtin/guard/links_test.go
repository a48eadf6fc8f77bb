package guard

import (
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/claude/hook"
)

func TestABrokenLinkIsReportedWithTheTriage(t *testing.T) {
	const text = "# Guide\n\nRun [it](../scripts/gone.sh#L3).\n\n![shot](shot.png) and [more][m]\n\n[m]: more.md\n"
	for _, text := range []string{text, "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n")} {
		got := scratch(t, map[string]string{"docs/guide.md": text}).edit(t, LinkCheck(), "docs/guide.md")
		if got.Decision != hook.Deny {
			t.Errorf("got %s", got.Decision)
		}
		mentions(t, got.Reason, "docs/guide.md:3", "there is no scripts/gone.sh", "docs/guide.md:5: shot.png", "more.md",
			"Triage", "Was the target deleted", "Who else calls it", "restore the file", "update the link")
	}
}

func TestSoundLinksAreSilent(t *testing.T) {
	s := scratch(t, map[string]string{
		"a.md": "[1](my%20file.md#top) [2](<my file.md>) [3](docs/) [4](https://example.com/x.md) [5](#top) [6](mailto:a@example.com)\n" +
			"`[7](code.md)`\n\n```\n[8](fenced.md)\n```\n",
		"my file.md": "", "docs/x": "", "code.js": "a[1](gone.md)", "drafts/a.md": "[x](gone.md)",
		"s/SKILL.md": "", "s/references/a.md": "[b](references/b.md)", "s/references/b.md": "",
	})
	userConfig(t, "[link-check]\nignore = ['drafts/']")
	for _, file := range []string{"a.md", "code.js", "deleted.md", "drafts/a.md", "s/references/a.md"} {
		if got := s.edit(t, LinkCheck(), file); got.Decision != hook.Pass || got.Message != "" {
			t.Errorf("%s: %+v", file, got)
		}
	}
}

func TestInsideAPluginTheFilesOwnErrorsAreReported(t *testing.T) {
	s := scratch(t, map[string]string{
		"p/.claude-plugin/plugin.json": `{"name": "p"}`,
		"p/agents/bad.md":              "---\nname: bad\ndescription: Reviews.\ntools: Raed\n---\nReview.\n",
		"p/agents/good.md":             "---\nname: good\ndescription: Reviews.\n---\nReview.\n",
	})
	mentions(t, s.edit(t, LinkCheck(), "p/agents/bad.md").Reason, "p/agents/bad.md:4", "Raed")
	if got := s.edit(t, LinkCheck(), "p/agents/good.md"); got.Decision != hook.Pass {
		t.Error(got.Reason)
	}
}
