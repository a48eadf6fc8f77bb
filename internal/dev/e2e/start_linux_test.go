package e2e_test

import (
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/ceconv/ceconv/internal/dev/e2e"
	"github.com/ceconv/ceconv/internal/dev/testenv"
)

// BenchmarkStart measures what the starter plugin adds to a client's start. It takes
// turns between a project without the plugin and one with it, and reports the medians
// of the processor time that the client and its children need to answer one prompt.
func BenchmarkStart(b *testing.B) {
	for _, client := range e2e.Targets() {
		b.Run(string(client), func(b *testing.B) {
			bare, with := e2e.NewProject(b, client), e2e.NewProject(b, client)
			with.Add(testenv.Root(b, "plugins", "compound-engineering"))
			answerTime(b, bare) // a first start fills the client's caches
			answerTime(b, with)
			var before, after []time.Duration
			for b.Loop() {
				before, after = append(before, answerTime(b, bare)), append(after, answerTime(b, with))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(medianMillis(before), "ms-without")
			b.ReportMetric(medianMillis(after), "ms-with")
			b.Log("without:", before, "with:", after)
		})
	}
}

func answerTime(b *testing.B, p *e2e.Project) time.Duration {
	used := func() time.Duration {
		var usage syscall.Rusage
		if err := syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage); err != nil {
			b.Fatal(err)
		}
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	start := used()
	if r := p.Run("Hello"); r.Exit != 0 || len(r.Requests) == 0 {
		b.Fatalf("the client did not answer:\n%s", r.Printed)
	}
	return (used() - start).Round(time.Millisecond)
}

func medianMillis(times []time.Duration) float64 {
	return float64(slices.Sorted(slices.Values(times))[len(times)/2].Milliseconds())
}
