package state

import "strconv"

// The outcomes of a checkpoint.
const (
	Shown     = "shown" // and not yet answered
	Compacted = "compacted"
	Skipped   = "skipped"
)

// A Checkpoint is a place in the loop where the user may compact the context.
type Checkpoint struct {
	Number int    `json:"number"`
	After  string `json:"after"`
	Focus  string `json:"focus"` // what the summary should keep
}

// CheckpointNamed returns the checkpoint with that number.
func CheckpointNamed(number string) (Checkpoint, error) {
	all := []Checkpoint{
		{1, "Research", "what the research found and what was decided so far"},
		{2, "Design", "the agreed design and what the plan must cover"},
		{3, "Planning", "the plan's tasks, gate commands and acceptance criteria"},
	}
	for _, c := range all {
		if strconv.Itoa(c.Number) == number {
			return c, nil
		}
	}
	return Checkpoint{}, unknown("checkpoint", number, []string{"1", "2", "3"})
}

// Due reports whether a run of that mode and scope stops at c.
func (c Checkpoint) Due(mode Mode, scope Scope) bool {
	return mode != Yolo && scope != QuickFix && (scope != SmallEnhancement || c.Number > 1)
}

// PauseAt records that the run waits for the user at a checkpoint.
func (s *State) PauseAt(c Checkpoint) {
	if s.Checkpoints == nil {
		s.Checkpoints = map[string]string{}
	}
	number := strconv.Itoa(c.Number)
	s.Checkpoints[number], s.Paused = Shown, "checkpoint "+number
}

// Continue ends a pause, and gives a checkpoint that was waiting its outcome.
func (s *State) Continue(outcome string) {
	s.Paused, s.StopTries = "", 0
	for number, was := range s.Checkpoints {
		if was == Shown {
			s.Checkpoints[number] = outcome
		}
	}
}
