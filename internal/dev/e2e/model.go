package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"

	"github.com/ceconv/ceconv/internal/dev/loose"
)

// scriptedModel answers a client's requests on loopback.
type scriptedModel struct {
	url      string
	project  *Project
	dialect  Dialect
	requests Feed[Request]

	mu       sync.Mutex
	root     *script
	children []*script
	aside    func(Request) (Reply, bool)
}

// script is one agent's steps, and how far it has got.
type script struct {
	tag      string // in a subagent's task, to tell whose request it is
	steps    []Step
	plays    []play
	requests []Request
	queue    []Reply // calls that the current step has yet to make
}

type play struct {
	callID, output string
	child          *script
	answered       bool
}

func newScriptedModel(p *Project) *scriptedModel {
	m := &scriptedModel{project: p, dialect: p.Client.Driver().Dialect, root: &script{}}
	server := httptest.NewServer(m)
	p.t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

func (m *scriptedModel) load(steps []Step) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.root = &script{steps: steps}
}

func (m *scriptedModel) ServeHTTP(w http.ResponseWriter, from *http.Request) {
	var r Request
	if json.NewDecoder(from.Body).Decode(&r.Body) != nil || !m.dialect.Read(from, &r) {
		http.NotFound(w, from)
		return
	}
	r.Model = loose.Text(r.Body, "model")
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range m.dialect.Events(m.answer(r)) {
		if name := loose.Text(event, "type"); name != "" {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n\n", loose.Encode(event))
	}
}

func (m *scriptedModel) answer(r Request) (id string, answer Reply) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.aside != nil {
		if reply, ok := m.aside(r); ok {
			return fmt.Sprintf("aside_%d_%d", m.requests.Len(), len(r.Outputs)), reply
		}
	}
	id, answer = fmt.Sprintf("call_%d", m.requests.Len()), Reply{Text: "done"}
	if s := m.scriptFor(r); s != nil {
		s.requests = append(s.requests, r)
		answer = m.advance(s, r, id)
	}
	r.answer = answer
	m.requests.Add(r)
	return id, answer
}

// scriptFor returns nil for a title, a summary or a subagent without steps. A
// command that runs in a subagent from the start plays the prompt's own steps.
func (m *scriptedModel) scriptFor(r Request) *script {
	for _, child := range slices.Backward(m.children) {
		if r.Child && strings.Contains(r.Prompt, child.tag) {
			return child
		}
	}
	if len(r.Tools) == 0 || r.Child && len(m.root.requests) > 0 && !m.root.requests[0].Child {
		return nil
	}
	return m.root
}

func (m *scriptedModel) advance(s *script, r Request, id string) Reply {
	for len(s.queue) == 0 {
		if wait := m.collect(s, r); wait != nil {
			return *wait
		}
		if len(s.plays) == len(s.steps) {
			return Reply{Text: "done"}
		}
		m.begin(s, r)
	}
	s.plays[len(s.plays)-1].callID = id
	next := s.queue[0]
	s.queue = s.queue[1:]
	return next
}

// collect notes the result of the last step, or returns a call that waits for it.
func (m *scriptedModel) collect(s *script, r Request) *Reply {
	if len(s.plays) == 0 || s.plays[len(s.plays)-1].answered {
		return nil
	}
	last := &s.plays[len(s.plays)-1]
	last.output = r.Outputs[last.callID]
	if last.child != nil {
		answer, wait := m.dialect.AwaitChild(last.output, r)
		if wait != nil {
			return wait
		}
		last.output += answer
	}
	last.answered = true
	return nil
}

func (m *scriptedModel) begin(s *script, r Request) {
	step, started := s.steps[len(s.plays)], play{}
	if step.decide != nil {
		var chosen bool
		if step, chosen = step.decide(r); !chosen {
			s.plays = append(s.plays, play{answered: true})
			return
		}
	}
	switch step = m.project.inPackage(step); step.Kind {
	case WriteStep, EditStep, ReadStep:
		step.Target = m.project.Path(step.Target)
	case DelegateStep:
		started.child = &script{tag: fmt.Sprintf("[task %d]", len(m.children)+1), steps: step.steps}
		m.children = append(m.children, started.child)
		step.Text += "\n" + started.child.tag
	}
	s.plays = append(s.plays, started)
	switch step.Kind {
	case SayStep:
		s.queue = []Reply{{Text: step.Text}}
	case CallStep:
		s.queue = []Reply{{Tool: step.Target, Input: step.Input}}
	default:
		s.queue = m.dialect.Calls(step, r)
	}
}

func (m *scriptedModel) results() []StepResult {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.root.results()
}

func (s *script) results() []StepResult {
	results := make([]StepResult, len(s.steps))
	for i, step := range s.steps {
		child := &script{steps: step.steps}
		if i < len(s.plays) {
			results[i].Played, results[i].Output = true, s.plays[i].output
			if s.plays[i].child != nil {
				child = s.plays[i].child
			}
		}
		results[i].Child = Result{Requests: slices.Clone(child.requests), Steps: child.results()}
	}
	return results
}

// AddPrompt notes instructions or a message.
func (r *Request) AddPrompt(text string) {
	r.Text += text + "\n"
	r.Prompt += text + "\n"
}

// AddOutput notes a tool's result.
func (r *Request) AddOutput(callID, text string) {
	if r.Outputs == nil {
		r.Outputs = map[string]string{}
	}
	r.Text += text + "\n"
	r.Outputs[callID] = text
}
