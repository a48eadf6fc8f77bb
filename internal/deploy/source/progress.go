package source

import (
	"bytes"
	"strings"
)

// progress takes git's standard error, passes on the lines that tell of progress,
// and keeps the rest for a message.
type progress struct {
	tell func(string)
	rest *bytes.Buffer
	line []byte
}

func (p *progress) Write(data []byte) (int, error) {
	for _, b := range data {
		if p.line = append(p.line, b); b != '\r' && b != '\n' {
			continue
		}
		line := strings.TrimSpace(strings.TrimPrefix(string(p.line), "remote: "))
		if b == '\r' || strings.HasSuffix(line, ", done.") || strings.HasPrefix(line, "Total ") {
			p.tell(line)
		} else {
			p.rest.Write(p.line)
		}
		p.line = p.line[:0]
	}
	return len(data), nil
}
