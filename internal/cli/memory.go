package cli

import (
	"runtime"
	"runtime/debug"
)

// delayFirstCollection lets the heap reach 32 MB before the first collection,
// instead of 4. Most runs end sooner, and would spend a fifth of their time
// collecting. A larger run goes on at the usual pace.
func delayFirstCollection() {
	usual := debug.SetGCPercent(800)
	runtime.AddCleanup(new([32]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
