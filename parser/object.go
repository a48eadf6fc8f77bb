package parser

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/model"
)

// An object is a JSON object whose types are strict. It keeps its first problem.
type object struct {
	node
	problem   string // completes "the hook ..."
	problemAt model.Pos
}

func (o *object) fail(n node, format string, args ...any) {
	if o.problem == "" {
		o.problem, o.problemAt = fmt.Sprintf(format, args...), cmp.Or(n.at, o.at)
	}
}

func typed[T any](o *object, key, want string) T {
	n := o.get(key)
	value, ok := n.value.(T)
	if !ok && n.value != nil {
		o.fail(n, "has a value for %q that is not %s", key, want)
	}
	return value
}

func (o *object) text(key string) string { return typed[string](o, key, "a string") }
func (o *object) flag(key string) bool   { return typed[bool](o, key, "true or false") }

func (o *object) required(key string) string {
	s := o.text(key)
	if s == "" {
		o.fail(o.get(key), "has no %q", key)
	}
	return s
}

func (o *object) oneOf(key string, allowed ...string) string {
	s := o.text(key)
	if s != "" && !slices.Contains(allowed, s) {
		o.fail(o.get(key), "has the %s %q, which is none of %s", key, s, strings.Join(allowed, ", "))
	}
	return s
}

// texts returns a list of strings, which is nil only if it is absent.
func (o *object) texts(key string) []string {
	if typed[[]any](o, key, "a list") == nil {
		return nil
	}
	list := []string{}
	for _, n := range o.get(key).parts {
		list = append(list, o.part(key, n))
	}
	return list
}

func (o *object) textMap(key string) map[string]string {
	if len(typed[map[string]any](o, key, "an object")) == 0 {
		return nil
	}
	m := map[string]string{}
	for _, n := range o.get(key).parts {
		m[n.key] = o.part(key, n)
	}
	return m
}

func (o *object) part(key string, n node) string {
	s, ok := n.value.(string)
	if !ok {
		o.fail(n, "has a value in %q that is not a string", key)
	}
	return s
}
