package spans

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/model"
)

// find returns the spans of body as the text of a skill, or of an agent.
func find(body string, inAgent bool) model.Text {
	prompt := func(kind model.Kind, name, dir string, aliases ...string) *model.Prompt {
		return &model.Prompt{Component: model.Component{Kind: kind, Name: name, Path: dir + "/SKILL.md"}, Dir: dir, Aliases: aliases}
	}
	agent := func(name, short string) *model.Agent {
		return &model.Agent{Component: model.Component{Kind: model.KindAgent, Name: name, Path: "agents/" + short + ".md"}, Short: short}
	}
	p := &model.Plugin{
		Name:   "kit",
		Agents: []*model.Agent{agent("critic", "critic"), agent("research:code-mapper", "code-mapper")},
		Commands: []*model.Prompt{prompt(model.KindCommand, "build", ""), prompt(model.KindCommand, "flow:plan", ""),
			prompt(model.KindCommand, "tmp", ""), prompt(model.KindCommand, "배포", "")},
		Skills: []*model.Prompt{prompt(model.KindSkill, "tour", "skills/tour"), prompt(model.KindSkill, "git-flow", "skills/git-flow", "git_flow")},
		Files:  []model.File{{Path: "NOTES.md"}, {Path: "skills/tour/references/a b.md"}, {Path: "skills/tour/x(1).md"}},
	}
	p.Skills[0].Arguments = []string{"from", "to"}
	text := &p.Skills[0].Body
	if inAgent {
		text = &p.Agents[0].Body
	}
	*text = model.Text{Content: body, At: model.Pos{Line: 5}}
	Find(p)
	return *text
}

func describe(text model.Text, spans []model.Span) string {
	var out []string
	for _, s := range spans {
		d := fmt.Sprintf("%s<%s>", s.Kind, text.Content[s.Start:s.End])
		switch {
		case s.Target.Name != "":
			d += "=" + s.Target.String()
		case s.Kind == model.SpanArgument:
			d += fmt.Sprint("=", s.Index)
		case s.Kind == model.SpanFile || s.Kind == model.SpanInstalled:
			d += "=" + s.Name
		case len(s.Inner) > 0:
			d += "{" + describe(text, s.Inner) + "}"
		}
		if s.OfClaude {
			d += "!"
		}
		if s.Aside {
			d += "?"
		}
		out = append(out, d)
	}
	return strings.Join(out, " ")
}

var cases = []struct{ body, want string }{
	{"Use $ARGUMENTS, $ARGUMENTS[2] and $ARGUMENTS_X.", "argument<$ARGUMENTS>=-1 argument<$ARGUMENTS[2]>=2 argument<$ARGUMENTS>=-1"},
	{"$0 then $1 per seat, $1/month", "argument<$0>=0 argument<$1>=1 argument<$1>=1"},
	{"$10 $01 $1.50 $1,000 $1k $1_ ${1} ${ARGUMENTS} $@ ${HOME} $CLAUDE_PLUGIN_ROOT $fromage", ""},
	{"=$B$3 A$1 $AB$1 US$2, but v$1 ABCD$1", "argument<$1>=1 argument<$1>=1"},
	{"From $from to $to.", "argument<$from>=0 argument<$to>=1"},
	{`\$1 \$ARGUMENTS \$to \$other`, `escape<\$1> escape<\$ARGUMENTS> escape<\$to>`},
	{`\\$1 \\\$1 \$1.50 \\$10`, `argument<$1>=1 escape<\$1>`},
	{"awk '{print $1}' f", ""},
	{"awk '{s+=$1}' f", "argument<$1>=1"},
	{"```sh\necho $1\n```", "argument<$1>=1?"},
	{"${CLAUDE_PLUGIN_ROOT}/x ${user_config.key} ${CLAUDE_SKILL_DIR}", "variable<${CLAUDE_PLUGIN_ROOT}> variable<${user_config.key}> variable<${CLAUDE_SKILL_DIR}>"},
	{"Now: !`ls $0 /build`", "inline<!`ls $0 /build`>{argument<$0>=0}"},
	{"```!\ndate\n```", "inline<```!\ndate\n```>"},
	{"Call `save!` and `load`.", ""},
	{"Read @docs/plan.md. Install @types/node, ask @sam.", "attachment<@docs/plan.md>"},

	{"Task critic(it (all))", "call<Task critic>=agent/critic"},
	{"Task kit:research:code-mapper($ARGUMENTS)", "call<Task kit:research:code-mapper>=agent/research:code-mapper argument<$ARGUMENTS>=-1"},
	{`Task general-purpose: "go"`, "call<Task general-purpose>"},
	{"Task no-such-agent(x)", "call<Task no-such-agent>"},
	{"Update the Task list(s). Task force(x). SubTask critic(x)", ""},
	{"Have @agent-critic look.", "agent<@agent-critic>=agent/critic"},
	{"Mail a@agent-critic.example or add @agent-sdk/core", ""},
	{`Agent(subagent_type="Explore")`, "tool<Agent> tool<subagent_type> agent<Explore>"},
	{`"subagent_type": "kit::critic"`, "tool<subagent_type> agent<kit::critic>=agent/critic"},
	{"subagent_type: other:stranger", "tool<subagent_type> agent<other:stranger>"},
	{"Set `subagent_type` to suit.", "tool<subagent_type>"},
	{"Ask the critic agent, then `code-mapper`.", "agent<critic>=agent/critic agent<code-mapper>=agent/research:code-mapper"},
	{"A general-purpose agent, or a `general-purpose` subagent.", "agent<general-purpose>"},
	{"Review @$0 for @${{ github.actor }}", "attachment<@> argument<$0>=0"},
	{"A harsh critic agent-wise, or any critic agent.", ""},

	{"Then run /build to finish.", "slash</build>=command/build"},
	{"1. `/kit:flow:plan now`", "slash</kit:flow:plan>=command/flow:plan"},
	{"Run /git_flow.", "slash</git_flow>=skill/git-flow"},
	{"Run /other:thing.", "slash</other:thing>"},
	{"Tell the user to run /build.", "slash</build>=command/build?"},
	{"If the user can wait, run /build.", "slash</build>=command/build"},
	{"Start with /tour.", "slash</tour>=skill/tour?"},
	{"まず/buildを実行、次に /배포 실행", "slash</build>=command/build slash</배포>=command/배포"},
	{"./build ~/build a/build /build/x /build.sh </build> [a](/build) https://x.invalid/?n=/build", ""},
	{"GET /build, the /build route, cd /build, href=\"/build\", `a`/build, -v a /data:ro", ""},
	{"Files go in /tmp, or /tmp.", ""},
	{"Then run /tmp.", "slash</tmp>=command/tmp"},
	{"```js\napp.use(x, '/build')\n```\n```\n/build now\n```", "slash</build>=command/build"},
	{"Use the git-flow skill, or Skill(kit:git-flow).", "skill<git-flow>=skill/git-flow skill<kit:git-flow>=skill/git-flow"},
	{"Follow the `build` command.", "skill<build>=command/build"},
	{"skill: git-flow", "skill<git-flow>=skill/git-flow"},

	{"Use AskUserQuestion, the Task tool and mcp__plugin_kit_db__run-query.", "tool<AskUserQuestion> tool<Task> tool<mcp__plugin_kit_db__run-query>"},
	{"Read the Task, Write it. MyWebFetch\nallowed-tools: WebFetch", ""},

	{"Ask (`AskUserQuestion` in Claude Code, `ask` in Acme). Then use TodoWrite.", "tool<AskUserQuestion>! tool<TodoWrite>"},
	{"Use `TaskCreate`, `TaskUpdate` or\n`TaskList` on Claude Code", "tool<TaskCreate>! tool<TaskUpdate>! tool<TaskList>!"},
	{"Start `kit:critic` with your tool (the `Task` tool in Claude Code).", "agent<kit:critic>=agent/critic tool<Task>!"},
	{"In Claude Code, run /kit:build; elsewhere run /build.", "slash</kit:build>=command/build! slash</build>=command/build"},
	{"Type `/kit:build` (Claude Code) or Claude Code's WebFetch.", "slash</kit:build>=command/build! tool<WebFetch>!"},
	{"```js\nuse(WebFetch,\n  about: 'help with Claude Code')\n```", "tool<WebFetch>"},
	{"Use AskUserQuestion to offer to restart Claude Code.", "tool<AskUserQuestion>"},
	{"# Claude Code\nWebFetch\n### In Claude Code\n\nWebFetch\n### Acme\nWebFetch", "tool<WebFetch> tool<WebFetch>! tool<WebFetch>"},
	{"- **Claude Code:**\n  - WebFetch\n- **Acme:**\n  - WebFetch", "tool<WebFetch>! tool<WebFetch>"},
	{"| Job | Claude Code |\n|---|---|\n| WebSearch | WebFetch |\n\n| a | WebFetch |", "tool<WebSearch> tool<WebFetch>! tool<WebFetch>"},

	{"Launch 4 agents in parallel, then launch 2 agents.", "delegation<agents>"},
	{"Use a Haiku agent to check.", "delegation<agent>"},
	{"## Review Agents (Parallel)", "delegation<Agents>"},
	{"Use agents wisely, and run the user agent. Launch agent-x or agents/y.", ""},

	{"python .claude/skills/tour/x.py, `~/.claude/skills/tour/references/new.md`", "installed<.claude/skills/tour>=skills/tour installed<~/.claude/skills/tour/references>=skills/tour/references"},
	{`${X:-$HOME/.claude/plugins/kit} ~/.claude/plugins/cache/*/kit/1.0/NOTES.md. %USERPROFILE%\.claude\skills\kit\NOTES.md`,
		`installed<$HOME/.claude/plugins/kit>=. installed<~/.claude/plugins/cache/*/kit/1.0/NOTES.md>=NOTES.md installed<%USERPROFILE%\.claude\skills\kit\NOTES.md>=NOTES.md`},
	{"See @.claude/agents/critic.md !`ls ${CLAUDE_PROJECT_DIR}/.claude/skills/tour`",
		"attachment<@> installed<.claude/agents/critic.md>=agents/critic.md inline<!`ls ${CLAUDE_PROJECT_DIR}/.claude/skills/tour`>{installed<${CLAUDE_PROJECT_DIR}/.claude/skills/tour>=skills/tour}"},
	{".claude/skills/other .claude/skills/tour-2 web/.claude/skills/tour .claude/kit.local.md\ncp -r x ~/.claude/skills/tour/\nCreate .claude/agents/critic.md", ""},

	{"[a](references/a%20b.md#x) and `../../NOTES.md`", "file<references/a%20b.md>=skills/tour/references/a b.md file<../../NOTES.md>=NOTES.md"},
	{`[a](<references/a b.md#x> "t") [b](x(1).md), [c](x\(1\).md) [d]( ../../NOTES.md )`,
		`file<references/a b.md>=skills/tour/references/a b.md file<x(1).md>=skills/tour/x(1).md file<x\(1\).md>=skills/tour/x(1).md file<../../NOTES.md>=NOTES.md`},
	{"[a]: <references/a b.md>\n[b]: x(1).md\nlist[b]: x(1).md", "file<references/a b.md>=skills/tour/references/a b.md file<x(1).md>=skills/tour/x(1).md"},
	{"`" + strings.Repeat("x", 300) + "` then `/build`, `" + strings.Repeat("x", 300) + "`/build", "slash</build>=command/build"},
	{"A `` ` `` mark, then ``/build``.", "slash</build>=command/build"},
	{"[a](gone.md) `[b](code.md)` [c](https://x.invalid) ../up\n```\n[d](block.md)\n```", ""},
}

func TestSpans(t *testing.T) {
	for _, c := range cases {
		text := find(c.body, false)
		if got := describe(text, text.Spans); got != c.want {
			t.Errorf("%q\n got %s\nwant %s", c.body, got, c.want)
		}
	}
}

func TestAgentsTakeNoArguments(t *testing.T) {
	text := find("$ARGUMENTS $1 !`ls` @a.md ${CLAUDE_SESSION_ID} ${CLAUDE_SKILL_DIR}\n\n${CLAUDE_PLUGIN_ROOT}", true)
	if got, want := describe(text, text.Spans), "variable<${CLAUDE_PLUGIN_ROOT}>"; got != want {
		t.Fatalf("got %s, want %s", got, want)
	}
	if text.Spans[0].Line != 7 {
		t.Errorf("line %d, want 7", text.Spans[0].Line)
	}
}

func TestTooManySpansAreRefused(t *testing.T) {
	for _, c := range []struct {
		texts, each int
		want        bool
	}{{1, limit, true}, {1, limit + 1, false}, {3, limit / 2, false}} {
		p := &model.Plugin{Name: "kit"}
		for range c.texts {
			p.Commands = append(p.Commands, &model.Prompt{Component: model.Component{Body: model.Text{Content: strings.Repeat("$1 ", c.each)}}})
		}
		if got := Find(p); got != c.want {
			t.Errorf("%d texts of %d spans: got %v", c.texts, c.each, got)
		}
	}
}

func FuzzSpans(f *testing.F) {
	for _, c := range cases {
		f.Add(c.body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		var check func(spans []model.Span, from, to int)
		check = func(spans []model.Span, from, to int) {
			for _, s := range spans {
				if s.Start < from || s.End <= s.Start || s.End > to {
					t.Fatalf("span %+v is not within %d-%d", s, from, to)
				}
				check(s.Inner, s.Start, s.End)
				from = s.End
			}
		}
		check(find(body, false).Spans, 0, len(body))
	})
}

func TestOnePassFindsEverySign(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := strings.Split("$|!|`|``|@|Task|Agent|agent|age|nt|s|S|kill|/|:|*|p_|.c|l|e C|_| |tool|]|(|.|..|~~|a|Z|\xc3", "|")
	var got [signCount][]int
	var seen [signCount]bool
	for range 3000 {
		text := "\n"
		for range random.IntN(40) {
			text += pieces[random.IntN(len(pieces))]
		}
		signs().find(text[1:], &got)
		for s, p := range patterns() {
			var want []int
			for i := range len(text) - len(p) + 1 {
				n := 0
				for n < len(p) && strings.IndexByte(p[n], text[i+n]) >= 0 {
					n++
				}
				if n == len(p) {
					want, seen[s] = append(want, i-1), true
				}
			}
			if !slices.Equal(got[s], want) {
				t.Fatalf("sign %d in %q: found at %d, want %d", s, text[1:], got[s], want)
			}
		}
	}
	if s := slices.Index(seen[:], false); s >= 0 {
		t.Errorf("no text had sign %d", s)
	}
}
