// Package model holds a Claude Code plugin as plain data.
//
// Package parser builds a [Plugin]; emitters and the validator read it. The
// model knows no other host. Every item and field has its file and line, and
// keys that ceconv does not understand are kept so that they can be reported.
//
// A component's body is a [Text]: the author's bytes, untouched, plus a [Span]
// for each place that means something to Claude Code.
package model
