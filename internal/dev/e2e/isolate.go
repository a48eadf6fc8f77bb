package e2e

import (
	"net"
	"os"
	"slices"
	"testing"
)

// Main runs a package's tests in a network namespace that has only loopback,
// because plugins name real servers. Where there can be none, the tests run as
// they are and those that need a client are skipped.
func Main(m *testing.M, all []Driver) {
	drivers = all
	if !isolated() {
		restartIsolated()
	}
	os.Exit(m.Run())
}

func isolated() bool {
	interfaces, err := net.Interfaces()
	return err == nil && !slices.ContainsFunc(interfaces, func(i net.Interface) bool {
		return i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0
	})
}

// FreePort is for a client that takes port 0 to mean its usual port, and so
// would race with another that starts at the same time.
func FreePort(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port
}
