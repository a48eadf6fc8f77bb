package install

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// manyPlugins returns n plugins of 20 files, each with a server and a hook.
func manyPlugins(n int) Request {
	var request Request
	text := strings.Repeat("A line of a prompt.\n", 250)
	for i := range n {
		name, content := fmt.Sprint("p", i), files{}
		for j := range 10 {
			content[fmt.Sprintf("agents/%s-%d.toml", name, j)] = text
			content[fmt.Sprintf("skills/%s-%d/refs/%d.md", name, j/4, j)] = text
		}
		request.Install = append(request.Install, plugin(name, content, server("codex", name, "u"), hook("Stop", name, 1)))
	}
	return request
}

func BenchmarkInstall(b *testing.B) {
	for _, n := range []int{10, 90, 900} {
		request := manyPlugins(n)
		b.Run(fmt.Sprint("new/", n), func(b *testing.B) {
			s := newSite(b, "codex", nil)
			for b.Loop() {
				s.run(request)
				b.StopTimer()
				must(b, os.RemoveAll(s.Root))
				b.StartTimer()
			}
		})
		b.Run(fmt.Sprint("unchanged/", n), func(b *testing.B) {
			s := newSite(b, "codex", nil)
			s.run(request)
			for b.Loop() {
				s.run(request)
			}
		})
	}
}
