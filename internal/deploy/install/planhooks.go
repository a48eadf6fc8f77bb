package install

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/ceconv/ceconv/internal/deploy/configedit"
)

// A hookList is the groups of one event in a file of hooks.
type hookList struct {
	groups    []configedit.Value
	hashes    []string
	byHash    map[string][]int
	byCommand map[string][]int
}

func readHookList(c *config, key []string) *hookList {
	l := &hookList{groups: c.Document.(*configedit.JSON).Elements(key), byHash: map[string][]int{}, byCommand: map[string][]int{}}
	for i, group := range l.groups {
		hash := hashValue(group.Data)
		l.hashes = append(l.hashes, hash)
		l.byHash[hash] = append(l.byHash[hash], i)
		for _, command := range hookCommands(group.Data) {
			l.byCommand[command] = append(l.byCommand[command], i)
		}
	}
	return l
}

// hookCommands returns the hashes of the commands in a group.
func hookCommands(group any) (hashes []string) {
	fields, _ := group.(map[string]any)
	handlers, _ := fields["hooks"].([]any)
	for _, handler := range handlers {
		fields, _ := handler.(map[string]any)
		if command, ok := fields["command"].(string); ok {
			hashes = append(hashes, digest([]byte(command)))
		}
	}
	return hashes
}

// locate returns where each claimed group is, or -1. One that was edited is
// known by its command.
func (l *hookList) locate(claims []entryClaim) []int {
	places, taken := make([]int, len(claims)), map[int]string{}
	for i, c := range claims {
		places[i] = -1
		if same := l.byHash[c.Hash]; len(same) > 0 {
			places[i], taken[same[0]] = same[0], c.Hash
		}
	}
	for i, c := range claims {
		for _, at := range l.byCommand[c.Command] {
			if places[i] < 0 && (taken[at] == "" || taken[at] == c.Hash) {
				places[i], taken[at] = at, c.Hash
			}
		}
	}
	return places
}

// hookEdit is the state of planHooks.
type hookEdit struct {
	*Plan
	*slot
	*hookList
	doc     *configedit.JSON
	places  []int        // of the slot's claims
	settled map[int]bool // groups that stay as they are, or have been written
}

// planHooks decides on one event's list. No group that stays ever moves.
func (p *Plan) planHooks(s *slot) error {
	e := &hookEdit{Plan: p, slot: s, hookList: readHookList(s.config, s.key), doc: s.config.Document.(*configedit.JSON), settled: map[int]bool{}}
	e.places = e.locate(s.claims)
	ours, byPlugin := map[int]bool{}, map[string][]int{}
	for i, c := range s.claims {
		if at := e.places[i]; at >= 0 {
			ours[at] = ours[at] || !c.Found
			e.settled[at] = e.settled[at] || c.Found || p.keeps(c.plugin)
			byPlugin[c.plugin] = append(byPlugin[c.plugin], i)
		}
	}
	var absent []*wantedEntry
	for _, w := range s.wants {
		if same := e.byHash[w.Hash]; len(same) > 0 {
			w.Found, e.settled[same[0]] = !ours[same[0]], true
		} else if !e.keepsEdit(w, byPlugin[w.plugin]) {
			absent = append(absent, w)
		}
	}
	// What is left of a plugin's groups is where its new ones go.
	vacant := map[string][]int{}
	for i, c := range s.claims {
		if at := e.places[i]; at >= 0 && !e.settled[at] {
			if e.settled[at] = true; !e.edited(i) || p.overrule(s, c.plugin, editLeft) {
				vacant[c.plugin] = append(vacant[c.plugin], at)
			}
		}
	}
	err := e.write(absent, vacant)
	if errors.Is(err, configedit.ErrNoPlace) {
		return p.skip(s, err.Error())
	}
	return err
}

func (e *hookEdit) edited(claim int) bool {
	at := e.places[claim]
	return e.hashes[at] != e.claims[claim].Hash || e.groups[at].Commented
}

// keepsEdit reports whether the user's edit of a group stands in for w.
func (e *hookEdit) keepsEdit(w *wantedEntry, claims []int) bool {
	for _, i := range claims {
		c := e.claims[i]
		if !e.dest.Force && !e.settled[e.places[i]] && e.edited(i) && c.Command == w.Command {
			e.overrule(e.slot, w.plugin, editKept)
			w.OwnedEntry, e.settled[e.places[i]] = c.OwnedEntry, true
			return true
		}
	}
	return false
}

// write puts each absent group where one of its plugin's was, or else on a
// filler or at the end, and drops the fillers that end the list.
func (e *hookEdit) write(absent []*wantedEntry, vacant map[string][]int) error {
	written := map[string]bool{}
	var homeless []*wantedEntry
	for _, w := range absent {
		switch own := vacant[w.plugin]; {
		case written[w.Hash]: // several plugins share it
		case len(own) == 0:
			homeless = append(homeless, w)
		default:
			vacant[w.plugin] = own[1:]
			if err := e.put(w.plugin, own[0], w.value); err != nil {
				return err
			}
		}
		written[w.Hash] = true
	}
	free := slices.Clone(e.byHash[digest(e.config.kind.Filler)])
	for _, plugin := range sortedKeys(vacant) {
		for _, at := range vacant[plugin] {
			free = append(free, at)
			if err := e.put(plugin, at, e.config.kind.Filler); err != nil {
				return err
			}
		}
	}
	slices.Sort(free)
	end := len(e.groups)
	for _, w := range homeless {
		at := end
		if len(free) > 0 {
			at, free = free[0], free[1:]
		} else {
			end++
		}
		if err := e.put(w.plugin, at, w.value); err != nil {
			return err
		}
	}
	for ; e.config.editors != nil && len(free) > 0 && free[len(free)-1] == end-1; free = free[:len(free)-1] {
		end--
		e.doc.DeleteElement(e.key, end)
	}
	return nil
}

func (e *hookEdit) put(plugin string, at int, group json.RawMessage) error {
	e.edit(e.config, plugin)
	return e.doc.SetElement(e.key, at, group)
}
