// Package usage tells a request that makes no sense from one that failed.
package usage

import "fmt"

// An Error says what is wrong with a request.
type Error string

func (e Error) Error() string { return string(e) }

// Errorf returns an [Error].
func Errorf(format string, args ...any) error { return Error(fmt.Sprintf(format, args...)) }
