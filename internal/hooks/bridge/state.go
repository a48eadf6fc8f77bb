package bridge

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ceconv/ceconv/internal/base/atomicfile"
	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/layout"
)

const stateLife = 7 * 24 * time.Hour

// A State is the scratch folder in which the runs of one session leave notes
// for one another. Hooks still run where it cannot be written.
type State string

func stateOf(session string) State {
	home, err := layout.StateHome()
	if err != nil {
		return ""
	}
	return State(filepath.Join(home, "sessions", filename.Stem(session)))
}

// Path returns a file's path in the folder, or "" if there is no folder. The
// file is named after a kind of note and what it is about.
func (s State) Path(kind string, about ...string) string {
	if s == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(strings.Join(about, "\x00")))
	return filepath.Join(string(s), kind+"-"+hex.EncodeToString(sum[:12]))
}

// Make makes the folder, and then clears away those of old sessions.
func (s State) Make() {
	if _, err := os.Stat(string(s)); err == nil || os.MkdirAll(string(s), 0o700) != nil {
		return
	}
	parent := filepath.Dir(string(s))
	sessions, _ := os.ReadDir(parent)
	for _, session := range sessions {
		if info, err := session.Info(); err == nil && time.Since(info.ModTime()) > stateLife {
			_ = os.RemoveAll(filepath.Join(parent, session.Name()))
		}
	}
}

// Write replaces a file in one step, since other runs read it meanwhile.
func (s State) Write(path string, data []byte) bool {
	if s == "" {
		return false
	}
	s.Make()
	return atomicfile.Write(atomicfile.Disk{}, path, bytes.NewReader(data), atomicfile.Options{Mode: 0o600}) == nil
}

func (s State) transcript(agent string) string { return s.Path("transcript", agent) + ".jsonl" }
