// Package header reads the YAML header of an agent, command or skill.
//
// It gives the fields that Claude Code gives, loose YAML included. A header
// that Claude Code would lose, whole or in part, is read all the same and gets
// a [Fault].
package header

import (
	"bufio"
	"errors"
	"strings"
	"sync"
	"unicode"

	"github.com/adrg/frontmatter"

	"github.com/ceconv/ceconv/internal/base/bom"
	"github.com/ceconv/ceconv/model"
)

const (
	fence = "---"
)

// A Fault is a way in which Claude Code misreads a header.
type Fault int

// The faults.
const (
	None     Fault = iota
	Lost           // it is not YAML even after repair; the fields are recovered
	Cut            // dashes within a value end it early; the fields are recovered
	Late           // something precedes it, so it is part of the body
	Unclosed       // nothing ends it, so it is part of the body
)

// A Header is a Markdown file, split.
type Header struct {
	Fields model.Fields

	// Start and End are the byte offsets of the text between the fences.
	// Both are 0 if the file has no header.
	Start, End int

	Body     string
	BodyLine int

	Fault     Fault
	FaultLine int

	// Loose reports that the header is not YAML as it stands.
	Loose bool
}

// Read splits text, the content of file. Its only errors are for a header that
// exceeds a limit, and they complete the sentence "the header ...".
func Read(file, text string) (Header, error) {
	h := split(text)
	if h.Start == 0 {
		return h, nil
	}
	block := text[h.Start:h.End]
	first := model.Pos{File: file, Line: 1 + strings.Count(text[:h.Start], "\n")}
	var ok bool
	if h.Fields, ok = decodeSimple(block, first); ok {
		return h, nil
	}
	var err error
	if h.Fields, err = decode(block, first); !errors.Is(err, errSyntax) {
		return h, err
	}
	h.Loose = true
	if h.Fields, err = decode(repair(block, false), first); !errors.Is(err, errSyntax) {
		return h, err
	}
	fields, line, err := salvage(block, first)
	h.Fields = fields
	if h.Fault == None {
		h.Fault, h.FaultLine = Lost, line
	}
	return h, err
}

// split finds the header and the body.
func split(text string) Header {
	rest := bom.Trim(text)
	h := Header{Body: rest, BodyLine: 1}
	line, after, _ := strings.Cut(rest, "\n")
	if !isFence(line) {
		if at := lateFence(rest); at > 0 {
			h.Fault, h.FaultLine = Late, at
		}
		return h
	}
	cut := strings.Index(after, fence) // Claude Code stops at the first dashes, wherever they are
	if cut < 0 {
		if startsWithKey(after) {
			h.Fault, h.FaultLine = Unclosed, 1
		}
		return h
	}
	end, closed := closingFence(rest)
	if end -= len(rest) - len(after); !closed || closesHeader(after, cut) {
		end = cut
	} else if cut < end {
		h.Fault, h.FaultLine = Cut, 2+strings.Count(after[:cut], "\n")
	}
	h.Start = len(text) - len(after)
	h.End = h.Start + end
	h.Body = strings.TrimLeftFunc(text[h.End+len(fence):], unicode.IsSpace)
	h.BodyLine = 1 + strings.Count(text[:len(text)-len(h.Body)], "\n")
	return h
}

// closingFence returns the offset of the fence that closes the one with which text starts.
func closingFence(text string) (offset int, ok bool) {
	size := 0
	format := frontmatter.NewFormat(fence, fence, func(block []byte, _ any) error {
		size = len(block)
		return errSplit
	})
	r := readers.Get().(*bufio.Reader)
	defer readers.Put(r)
	for {
		r.Reset(strings.NewReader(text[offset:]))
		if _, err := frontmatter.MustParse(r, nil, format); !errors.Is(err, errSplit) {
			return 0, false
		}
		offset += strings.IndexByte(text[offset:], '\n') + 1 + size
		// The library takes an indented fence for the end too, which would lose
		// the fields after a rule within a block of text.
		if line, _, _ := strings.Cut(text[offset:], "\n"); isFence(line) {
			return offset, true
		}
	}
}

// readers spares the library a new buffer for each file.
var readers = sync.Pool{New: func() any { return bufio.NewReader(nil) }}

// errSplit stops the library once it has found the header, before it copies the body.
const errSplit headerError = "is split off"

// closesHeader reports whether the dashes at cut are meant as the end although
// they are not a fence: they are indented, share their line, or run on.
func closesHeader(s string, cut int) bool {
	tail, rest, _ := strings.Cut(s[cut:], "\n")
	return cut == 0 || s[cut-1] == '\n' || isFence(tail) && !continuesHeader(rest)
}

func continuesHeader(s string) bool {
	for line := range strings.Lines(s) {
		if strings.TrimSpace(line) != "" {
			return isIndented(line) || isFence(line) || startsWithKey(line)
		}
	}
	return false
}

// lateFence returns the line of a header that only white space or an HTML
// comment keeps from the start of the file, or 0.
func lateFence(text string) int {
	rest := strings.TrimSpace(text)
	if strings.HasPrefix(rest, "<!--") {
		_, rest, _ = strings.Cut(rest, "-->")
		rest = strings.TrimSpace(rest)
	}
	line, after, _ := strings.Cut(rest, "\n")
	if !isFence(line) || !startsWithKey(after) {
		return 0
	}
	before, _, _ := strings.Cut(text, rest)
	return 1 + strings.Count(before, "\n")
}

func isFence(line string) bool { return strings.TrimRight(line, " \t\r\n") == fence }

func isIndented(line string) bool { return line != "" && (line[0] == ' ' || line[0] == '\t') }

func startsWithKey(s string) bool {
	key, _, ok := cutKey(s)
	return ok && key[0] >= 'a'
}

// cutKey splits "key: value" at its colon.
func cutKey(line string) (key, value string, ok bool) {
	for i := range len(line) {
		switch c := line[i]; {
		case c == ':' && i > 0:
			return line[:i], line[i+1:], true
		case isLetter(c), c == '_', i > 0 && (c == '-' || isDigit(c)):
		default:
			return "", "", false
		}
	}
	return "", "", false
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
