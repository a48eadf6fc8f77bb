package opencode

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/model"
)

// agent writes only keys that OpenCode knows: one bad value stops it from
// starting, and it sends unknown keys to the model's provider.
func (j *job) agent(a *model.Agent) {
	item, ok := j.Item(a.Ref(), model.KindAgent)
	if !ok {
		return
	}
	header := new(convert.Map).Text("name", item.Name).Text("description", j.Description(&a.Component))
	if j.target.Primary {
		header.Word("mode", "primary")
	} else {
		header.Word("mode", "subagent")
	}
	pinned := j.ProviderModel(&a.Component, modelMalformed)
	header.Text("model", pinned)
	if j.target.InferTemperature {
		header.Word("temperature", temperature(a))
	}
	var carried []string
	if pinned != "" { // OpenCode applies a variant only to the agent's own model, and only if that has it
		header.Text("variant", a.Effort)
		carried = append(carried, "effort")
	}
	if c := color(a.Color); c != "" {
		header.Text("color", c)
		carried = append(carried, "color")
	}
	if a.MaxTurns > 0 {
		header.Word("steps", strconv.Itoa(a.MaxTurns))
		carried = append(carried, "maxTurns")
	}
	header.Nest("permission", j.permission(a, item.Name))
	j.ReportAgent(a, carried...)
	j.Write(item.Path, header.Markdown(j.AgentBody(a, j.view(&j.values.Agents, item.Name))))
}

var modelMalformed = convert.Loss{Rule: "model", Severity: model.Warning,
	Why: "OpenCode names a model as provider/id, and fails on every call otherwise.",
	Fix: "Pass --model ALIAS=PROVIDER/ID, with a name that `opencode models` lists."}

// color returns a colour as #RRGGBB, or "" if it is none that we know.
func color(written string) string {
	if hex, ok := strings.CutPrefix(written, "#"); ok && len(hex) == 6 && strings.Trim(hex, "0123456789abcdefABCDEF") == "" {
		return written
	}
	return map[string]string{
		"red": "#E5484D", "orange": "#F76B15", "yellow": "#F5C518", "green": "#30A46C", "cyan": "#00A2C7",
		"blue": "#3E63DD", "purple": "#8E4EC6", "violet": "#6E56CF", "magenta": "#C2298A", "pink": "#E93D82",
	}[strings.ToLower(written)]
}

// temperature guesses an agent's role from its name, or else its description.
func temperature(a *model.Agent) string {
	roles := []struct {
		value string
		words []string
	}{
		{"0.1", []string{"review", "audit", "security", "lint", "verif", "validat", "guard"}},
		{"0.2", []string{"plan", "architect", "strateg", "analy", "research"}},
		{"0.6", []string{"brainstorm", "creativ", "ideat", "design"}},
	}
	for _, text := range []string{strings.ToLower(a.Short), strings.ToLower(a.Description)} {
		words := strings.FieldsFunc(text, func(r rune) bool { return r < 'a' || r > 'z' })
		for _, role := range roles {
			for _, stem := range role.words {
				if slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, stem) }) {
					return role.value
				}
			}
		}
	}
	return "0.3"
}
