// Package procgroup starts a process in a group of its own, so that it can be
// ended with all that it has started.
package procgroup
