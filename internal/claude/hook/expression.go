package hook

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/dlclark/regexp2"
)

const (
	maxExpression = 16 << 10
	maxRepeats    = 1000
	matchTimeout  = 250 * time.Millisecond // ends an expression that backtracks without end
)

var (
	errLong    = errors.New("it is longer than the limit of 16 KiB")
	errRepeats = errors.New("it repeats groups more than the limit of 1,000 times")
	errRunaway = errors.New("its matcher backtracks past the limit of a quarter of a second")
)

// An expression reports whether a JavaScript expression matches a name.
type expression func(subject string) (bool, error)

// compile prefers Go's engine, which cannot run away. The other one judges the
// syntax, and runs what Go lacks, such as a look-ahead.
func compile(text string) (expression, error) {
	if len(text) > maxExpression {
		return nil, errLong
	}
	if err := checkGroups(text); err != nil {
		return nil, err
	}
	backtracking, err := regexp2.Compile(text, regexp2.ECMAScript)
	if err != nil {
		return nil, err
	}
	if linear, err := compileLinear(text); err == nil {
		return func(subject string) (bool, error) { return linear.MatchString(subject), nil }, nil
	}
	backtracking.MatchTimeout = matchTimeout
	var ranAway atomic.Bool // one wait is enough, however many names are tried
	return func(subject string) (bool, error) {
		if !ranAway.Load() {
			if ok, err := backtracking.MatchString(subject); err == nil {
				return ok, nil
			}
			ranAway.Store(true)
		}
		return false, errRunaway
	}, nil
}

// compileLinear refuses what Go may read otherwise than JavaScript does.
func compileLinear(text string) (*regexp.Regexp, error) {
	for _, differs := range []string{"{", "[:", "[]", "[^]", "-["} {
		if strings.Contains(text, differs) {
			return nil, errors.ErrUnsupported
		}
	}
	for _, escaped := range strings.Split(text, `\`)[1:] {
		if strings.IndexAny(escaped, `dDwWbB^$.*+?()[]|/`) != 0 {
			return nil, errors.ErrUnsupported
		}
	}
	return regexp.Compile(text)
}

// checkGroups refuses the groups that regexp2 knows and JavaScript does not,
// such as "(?i)" and "(?>a)", and counts that would fill memory before the timeout.
func checkGroups(text string) error {
	inClass, repeats := false, 1
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '[' || c == ']':
			inClass = c == '['
		case !inClass && strings.HasPrefix(text[i:], "){"):
			count := 1
			_, _ = fmt.Sscanf(text[i:], "){%d", &count) // else the brace is a plain character
			if repeats *= min(max(count, 1), maxRepeats+1); repeats > maxRepeats {
				return errRepeats
			}
		case !inClass && strings.HasPrefix(text[i:], "(?"):
			rest := text[i+2:]
			if !strings.HasPrefix(strings.TrimLeft(rest, "ims-"), ":") && strings.IndexAny(rest, "=!<") != 0 {
				return fmt.Errorf("JavaScript has no group that starts with %q", text[i:min(i+3, len(text))])
			}
		}
	}
	return nil
}
