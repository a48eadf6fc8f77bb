package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A row is one command to time.
type row struct {
	name   string
	argv   []string // "{out}" stands for a folder that does not exist yet
	dir    string
	stdin  string
	base   int     // the row that it is compared with
	target float64 // the highest ratio wanted, if any
	mayErr bool    // exit status 1 is a result, not a failure

	home    string
	answers string       // what a hook may print and still have nothing to say
	prepare func() error // runs before each round, untimed

	times  []time.Duration
	memory int64
}

// measure runs each row once a round, in an order that rotates, so that a busy
// moment slows them all alike. The first round only warms the caches.
func (b *bench) measure(rows []*row, rounds int) error {
	for round := range rounds + 1 {
		for i := range rows {
			r := rows[(i+round)%len(rows)]
			out := b.path("out", strconv.Itoa(round)+"-"+strconv.Itoa(i))
			if err := errors.Join(b.time(r, out), emptyFiles(out)); err != nil {
				return fmt.Errorf("%s: %w", r.name, err)
			}
		}
	}
	for _, r := range rows {
		ratio, target, memory := float64(r.median())/float64(rows[r.base].median()), "", ""
		if r.target > 0 {
			target = fmt.Sprint(r.target, " ×")
			if ratio > r.target {
				target += " (missed)"
			}
			if r.stdin == "" && r.memory > 0 {
				memory = fmt.Sprint(r.memory/1e6, " MB")
			}
		}
		fmt.Printf("| %s | %.1f ms | %.2f × | %s | %s |\n", r.name, r.median().Seconds()*1000, ratio, target, memory)
	}
	return os.RemoveAll(b.path("out"))
}

// emptyFiles drops what a run wrote. Kept, it would be flushed while later runs
// are timed; deleted, it would make ext4 slow to give out inodes.
func emptyFiles(dir string) error {
	return filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			return os.Truncate(name, 0)
		} else if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
}

func (r *row) median() time.Duration {
	times := slices.Sorted(slices.Values(r.times[1:]))
	return times[len(times)/2]
}

func (b *bench) time(r *row, out string) error {
	if r.prepare != nil {
		if err := r.prepare(); err != nil {
			return err
		}
	}
	if err := errors.Join(os.MkdirAll(b.path("out"), 0o777), write(b.path("stdin"), r.stdin)); err != nil {
		return err
	}
	argv := slices.Clone(r.argv)
	for i := range argv {
		argv[i] = strings.ReplaceAll(argv[i], "{out}", out)
	}
	// Files, not pipes, so that this process does no work while the clock runs.
	stdin, err := os.Open(b.path("stdin"))
	if err != nil {
		return err
	}
	defer stdin.Close()
	log, err := os.Create(b.path("log"))
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = cmp.Or(r.dir, b.dir), stdin, log, log
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + cmp.Or(r.home, b.path("home")), "CLAUDE_PROJECT_DIR=" + cmd.Dir}

	start := time.Now()
	err = cmd.Run()
	took := time.Since(start)
	if b.cpu && cmd.ProcessState != nil {
		took = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
	r.times = append(r.times, took)
	printed, _ := os.ReadFile(log.Name())
	switch {
	case err != nil && (!r.mayErr || cmd.ProcessState.ExitCode() != 1):
		return fmt.Errorf("%w\n%s", err, printed)
	case r.stdin != "" && len(printed) > 0 && string(printed) != r.answers:
		return fmt.Errorf("the hook was to have nothing to say:\n%s", printed)
	}
	r.memory = max(r.memory, peakMemory(cmd.ProcessState))
	return nil
}
