package codex

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/model"
)

// agentFile has only keys that Codex knows: one other drops the agent.
type agentFile struct {
	Name         string `toml:"name"`
	Description  string `toml:"description"`
	Model        string `toml:"model,omitempty"`
	Effort       string `toml:"model_reasoning_effort,omitempty"`
	Instructions string `toml:"developer_instructions,multiline"`
}

var examplesMoved = convert.Loss{Rule: "description-examples", Severity: model.Note,
	Why: "Codex sends every agent's description with each request, so long ones are costly.",
	Fix: "You don't need to do anything."}

func (j *job) agent(a *model.Agent) {
	item, ok := j.Item(a.Ref(), model.KindAgent)
	if !ok {
		return
	}
	file := agentFile{Name: item.Name, Model: j.Model(&a.Component), Instructions: j.AgentBody(a, convert.View{})}
	var examples string
	if file.Description, examples = splitExamples(j.Description(&a.Component)); examples != "" {
		file.Instructions = strings.TrimRight(file.Instructions, "\n") + "\n\n# When you are called\n\n" + examples + "\n"
		j.Report(examplesMoved, convert.At(&a.Component, "description"), a.Short, "the examples of agent %q are moved from its description to its instructions", a.Short)
	}
	// An effort that the model lacks fails the spawn. All of Codex's have these.
	if slices.Contains([]string{"low", "medium", "high", "xhigh"}, a.Effort) {
		file.Effort = a.Effort
		j.ReportAgent(a, "effort")
	} else {
		j.ReportAgent(a)
	}
	content, err := toml.Marshal(file)
	convert.Must(err)
	j.Write(item.Path, string(content))
}

// longDescription is the length in bytes from which examples cost more, in
// every request, than they help the model to choose.
const longDescription = 500

// splitExamples takes the <example> blocks out of a long description, unless
// nothing else is there.
func splitExamples(description string) (rest, examples string) {
	from := strings.Index(description, "<example")
	if from < 0 || len(description) < longDescription {
		return description, ""
	}
	to := len(description)
	for _, end := range []string{"</example>", "</examples>"} {
		if i := strings.LastIndex(description, end); i > from {
			to = i + len(end)
		}
	}
	// Authors often write line breaks as a backslash and an n.
	trim := func(s string) string { return strings.TrimSpace(strings.ReplaceAll(s, `\n`, "\n")) }
	before := strings.TrimSuffix(strings.TrimSuffix(trim(description[:from]), "Examples:"), "Example:")
	if rest = trim(trim(before) + " " + trim(description[to:])); rest == "" {
		return description, ""
	}
	return rest, trim(description[from:to])
}
