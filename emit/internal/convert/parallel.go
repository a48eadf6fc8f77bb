package convert

import (
	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/parallel"
	"github.com/ceconv/ceconv/model"
)

// EachComponent converts the plugin's agents, skills and commands on all
// processors. Each gets a job of its own from start, and the results are joined
// in order, so that the output does not depend on timing. It returns those jobs.
func EachComponent[J any](j *Job, start func(*Job) J, agent func(J, *model.Agent), prompt func(J, *model.Prompt)) []J {
	agents, prompts := j.Plugin.Agents, j.Prompts()
	parts, jobs := make([]Job, len(agents)+len(prompts)), make([]J, len(agents)+len(prompts))
	parallel.Each(len(parts), func(i int) {
		parts[i] = *j
		parts[i].Bundle, parts[i].reported, parts[i].files.single = &emit.Bundle{Items: j.Bundle.Items}, map[[3]string]bool{}, nil
		if jobs[i] = start(&parts[i]); i < len(agents) {
			agent(jobs[i], agents[i])
		} else {
			prompt(jobs[i], prompts[i-len(agents)])
		}
	})
	for _, part := range parts {
		j.Bundle.Files = append(j.Bundle.Files, part.Bundle.Files...)
		j.Bundle.Effects = append(j.Bundle.Effects, part.Bundle.Effects...)
		for _, d := range part.Bundle.Diagnostics {
			j.addDiagnostic(d)
		}
		j.files.whole, j.files.single = j.files.whole || part.files.whole, append(j.files.single, part.files.single...)
	}
	return jobs
}
