package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A command is one process to time. In its words and variables, "{out}" stands for
// a folder that does not exist yet.
type command struct {
	argv   []string
	env    []string // over PATH and a scratch HOME
	dir    string
	stdin  string
	mayErr bool // exit status 1 is a result, not a failure

	answers string                 // what a hook may print and still have nothing to say
	prepare func(out string) error // runs before each round, untimed

	times  []time.Duration
	memory int64
}

// measure runs each of the rows' commands once a round, in an order that changes, so
// that a busy moment slows them all alike and none always follows the same one. The
// first round only warms the caches.
func (b *bench) measure(rows []row, rounds int) error {
	var commands []*command
	for _, r := range rows {
		for _, c := range append([]*command{r.work}, r.base.commands...) {
			if !slices.Contains(commands, c) {
				commands = append(commands, c)
			}
		}
	}
	order := rand.New(rand.NewPCG(1, 1))
	for round := range rounds + 1 {
		for _, i := range order.Perm(len(commands)) {
			out := b.path("out", strconv.Itoa(round)+"-"+strconv.Itoa(i))
			if err := errors.Join(b.time(commands[i], out), emptyFiles(out)); err != nil {
				return fmt.Errorf("%s: %w", strings.Join(commands[i].argv, " "), err)
			}
		}
	}
	// Deleting the files would slow the next group, so they stay until the end.
	return os.Rename(b.path("out"), b.path(fmt.Sprint("out-", time.Now().UnixNano())))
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

func (c *command) median() time.Duration {
	times := slices.Sorted(slices.Values(c.times[1:]))
	return times[len(times)/2]
}

func (b *bench) time(c *command, out string) error {
	if c.prepare != nil {
		if err := c.prepare(out); err != nil {
			return err
		}
	}
	if err := errors.Join(os.MkdirAll(b.path("out"), 0o777), write(b.path("stdin"), c.stdin)); err != nil {
		return err
	}
	argv := fill(c.argv, out)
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
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = cmp.Or(c.dir, b.dir), stdin, log, log
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + b.home(argv[0]), "CLAUDE_PROJECT_DIR=" + cmd.Dir}, fill(c.env, out)...)

	start := time.Now()
	err = cmd.Run()
	took := time.Since(start)
	if b.cpu && cmd.ProcessState != nil {
		took = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
	c.times = append(c.times, took)
	printed, _ := os.ReadFile(log.Name())
	switch {
	case err != nil && (!c.mayErr || cmd.ProcessState.ExitCode() != 1):
		return fmt.Errorf("%w\n%s", err, printed)
	case c.stdin != "" && len(printed) > 0 && string(printed) != c.answers:
		return fmt.Errorf("the hook was to have nothing to say:\n%s", printed)
	}
	c.memory = max(c.memory, peakMemory(cmd.ProcessState))
	return nil
}

func fill(words []string, out string) (filled []string) {
	for _, word := range words {
		filled = append(filled, strings.ReplaceAll(word, "{out}", out))
	}
	return filled
}
