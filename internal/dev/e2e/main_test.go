package e2e_test

import (
	"testing"

	"github.com/ceconv/ceconv/internal/dev/drivers"
	"github.com/ceconv/ceconv/internal/dev/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m, drivers.All()) }
