package spans

import (
	"math/bits"
	"strings"
	"sync"
)

// A sign is a short run of bytes that shows where a span may be.
type sign int

const (
	signDollar sign = iota
	signInline
	signInlineFence
	signAt
	signTask
	signAgent
	signAgentWord
	signSkillWord
	signSlash
	signColon
	signCode
	signBold
	signMCP
	signHump
	signToolWord
	signLink
	signParent
	signDotClaude
	signClaudeCode
	signBackticks
	signTildes
	signCount
)

// A pattern lists the bytes that may stand at each place of a sign.
type pattern []string

func literal(text string, then ...string) pattern { return append(strings.Split(text, ""), then...) }

func class(accepts func(byte) bool) string {
	members := make([]byte, 0, 256)
	for c := range 256 {
		if accepts(byte(c)) {
			members = append(members, byte(c))
		}
	}
	return string(members)
}

// patterns may have as many places in all as a matcher has bits.
func patterns() [signCount]pattern {
	startsName := class(func(c byte) bool { return isNameByte(c) || c >= 0x80 })
	lower, upper := class(isLower), class(isUpper)
	return [signCount]pattern{
		signDollar:      literal("$"),
		signInline:      literal("!`"),
		signInlineFence: literal("`!"),
		signAt:          literal("@"),
		signTask:        literal("Task", " ("),
		signAgent:       literal("Agent", " ("),
		signAgentWord:   append(pattern{"aA"}, literal("gent")...),
		signSkillWord:   append(pattern{"sS"}, literal("kill")...),
		signSlash:       {class(func(c byte) bool { return !isWordByte(c) }), "/", startsName},
		signColon:       literal(":", startsName),
		signCode:        literal("`", lower),
		signBold:        literal("**", lower),
		signMCP:         literal("p__"),
		signHump:        {lower, upper}, // as in WebFetch
		signToolWord:    literal(" tool"),
		signLink:        literal("]", "(:"),
		signParent:      literal("../"),
		signDotClaude:   literal(".cl"),
		signClaudeCode:  literal("e C"),
		signBackticks:   literal("```"),
		signTildes:      literal("~~~"),
	}
}

// A matcher finds all the signs in one pass, by the shift-and method: each place
// of each pattern is a bit, which is set while the text fits up to that place.
type matcher struct {
	places      [256]uint64 // where each byte may stand
	first, last uint64      // of each pattern
	ends        [64]struct {
		sign   sign
		length int
	}
}

var signs = sync.OnceValue(func() *matcher {
	m, bit := new(matcher), 0
	for s, p := range patterns() {
		if bit+len(p) > len(m.ends) {
			panic("spans: the patterns of the signs have more than 64 places")
		}
		m.first |= 1 << bit
		for _, members := range p {
			for i := range len(members) {
				m.places[members[i]] |= 1 << bit
			}
			bit++
		}
		m.last |= 1 << (bit - 1)
		m.ends[bit-1].sign, m.ends[bit-1].length = sign(s), len(p)
	}
	return m
})

// find lists where each sign starts. The text counts as following a line end,
// which is at offset -1.
func (m *matcher) find(text string, offsets *[signCount][]int) {
	for s := range offsets {
		offsets[s] = offsets[s][:0]
	}
	for i, state := 0, m.first&m.places['\n']; i < len(text); state &^= m.last {
		i, state = m.next(text, i, state)
		for ended := state & m.last; ended != 0; ended &= ended - 1 {
			end := m.ends[bits.TrailingZeros64(ended)]
			offsets[end.sign] = append(offsets[end.sign], i-end.length)
		}
	}
}

// next reads from i to the end of a sign, or of the text. No last bit is set in
// state, so the sum carries nothing; it is one instruction where "|" is two.
func (m *matcher) next(text string, i int, state uint64) (int, uint64) {
	first, last, places := m.first, m.last, &m.places
	for ; uint(i) < uint(len(text)); i++ {
		if state = (state*2 + first) & places[text[i]]; state&last != 0 {
			return i + 1, state
		}
	}
	return i, state
}
