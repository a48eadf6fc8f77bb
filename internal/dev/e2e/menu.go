package e2e

import (
	"strings"
	"time"
)

// Menu types the start of a command in a terminal, and reports whether the menu
// that opens comes to show all the entries.
func (s *Session) Menu(typed string, entries ...string) bool {
	s.t.Helper()
	c, ok := s.conn.(*terminalConn)
	if !ok {
		s.t.Fatal("only a session in a terminal has a menu")
	}
	c.Settle()
	for deadline := time.Now().Add(Patience / 4); time.Now().Before(deadline); { // the commands may still be loading
		c.tmux("send-keys", "-l", typed)
		c.Settle()
		missing := 0
		for _, entry := range entries {
			if !strings.Contains(c.look(), entry) {
				missing++
			}
		}
		if missing == 0 {
			return true
		}
		c.tmux("send-keys", "-N", "50", "BSpace")
	}
	return false
}
