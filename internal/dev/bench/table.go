package main

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

const tableHead = "| Work | Time | Compared with | Ratio | Target | Memory |\n|---|--:|---|--:|--:|--:|"

// A row is one line of the table.
type row struct {
	name string
	work *command
	base baseline

	target    float64 // the highest ratio wanted, if any
	megabytes int64   // the most memory wanted, if any
}

// A baseline is what a row is compared with: the slowest of some commands.
type baseline struct {
	name     string
	commands []*command
}

func against(name string, commands ...*command) baseline { return baseline{name, commands} }

func (r row) String() string {
	base := slices.MaxFunc(r.base.commands, func(a, b *command) int { return cmp.Compare(a.median(), b.median()) }).median()
	ratio, target, memory := float64(r.work.median())/float64(base), "", ""
	used := r.work.memory / 1e6
	if r.target > 0 {
		target = fmt.Sprint(r.target, " ×")
	}
	if r.megabytes > 0 {
		target += fmt.Sprint(", ", r.megabytes, " MB")
	}
	if r.target > 0 && ratio >= r.target+0.005 || r.megabytes > 0 && used > r.megabytes {
		target += " (missed)"
	}
	if r.work.stdin == "" && used > 0 { // a hook uses less than this program, and a child's peak starts at its parent's
		memory = fmt.Sprint(used, " MB")
	}
	return fmt.Sprintf("| %s | %s | %s, %s | %.2f × | %s | %s |", r.name, millis(r.work.median()), r.base.name, millis(base), ratio, target, memory)
}

func millis(d time.Duration) string {
	if d >= 100*time.Millisecond {
		return fmt.Sprint(d.Milliseconds(), " ms")
	}
	return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
}
