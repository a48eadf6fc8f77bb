package spans

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"strings"
)

// Searching is most of this package's cost. For a short needle strings.Index
// soon falls back to a byte at a time, so these test many bytes at once.

const ones, highBits = 0x0101010101010101, 0x8080808080808080

// each yields the offset of each occurrence of needle.
func (s *scanner) each(needle string) iter.Seq[int] {
	rare := strings.LastIndexAny(needle, "!$@]_/`*~:AT")
	return func(yield func(int) bool) {
		for from := 0; from+len(needle) <= len(s.text); from++ {
			if rare < 0 {
				from = nextEnds(s.text, from, needle)
			} else if next := strings.IndexByte(s.text[from+rare:], needle[rare]); next >= 0 {
				from += next
			} else {
				return
			}
			if strings.HasPrefix(s.text[from:], needle) {
				if !yield(from) {
					return
				}
				from += len(needle) - 1
			}
		}
	}
}

func eight(text string, i int) uint64 { return binary.LittleEndian.Uint64([]byte(text[i : i+8])) }

// nextEnds skips from i to where the first and last bytes of needle may stand.
func nextEnds(text string, i int, needle string) int {
	gap := len(needle) - 1
	first, last := uint64(needle[0])*ones, uint64(needle[gap])*ones
	for ; i+gap+8 <= len(text); i += 8 {
		differ := (eight(text, i) ^ first) | (eight(text, i+gap) ^ last)
		if same := (differ - ones) &^ differ & highBits; same != 0 {
			return i + bits.TrailingZeros64(same)/8
		}
	}
	return i
}

// between marks, in its high bit, each byte of x from low to high.
func between(x uint64, low, high byte) uint64 {
	ascii := x &^ highBits
	return (ascii + uint64(0x80-low)*ones) &^ (ascii + uint64(0x7f-high)*ones) &^ x & highBits
}

// nextHump returns the first offset from i where a capital follows a small
// letter, as in WebFetch, or len(text).
func nextHump(text string, i int) int {
	for ; i+9 <= len(text); i += 8 {
		if found := between(eight(text, i), 'a', 'z') & between(eight(text, i+1), 'A', 'Z'); found != 0 {
			return i + bits.TrailingZeros64(found)/8 + 1
		}
	}
	for i++; i < len(text); i++ {
		if isLower(text[i-1]) && isUpper(text[i]) {
			return i
		}
	}
	return len(text)
}
