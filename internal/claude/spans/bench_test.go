package spans_test

import (
	"os"
	"testing"

	"github.com/ceconv/ceconv/internal/claude/spans"
	"github.com/ceconv/ceconv/internal/dev/testenv"
	"github.com/ceconv/ceconv/parser"
)

func BenchmarkFind(b *testing.B) {
	dir := testenv.Shared(b, "corpus", "every-marketplace", "plugins", "compound-engineering")
	source, err := parser.Load(os.DirFS(dir), parser.Options{})
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		spans.Find(source.Plugins[0])
	}
}
