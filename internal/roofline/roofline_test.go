package roofline

import (
	"math"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"vitro/internal/compiler/cache"
	"vitro/internal/compiler/x86"
	"vitro/internal/device/cpu/cputest"
)

func TestTheCPUHasARoof(t *testing.T) {
	d := cputest.NewContext(t, cputest.Target{ISA: x86.HostISA(), Cache: cache.Open(filepath.Join(t.TempDir(), "cache"), 0)}).Devices[0]
	roof, err := Of(d)
	if err != nil {
		t.Fatal(err)
	}
	if again, err := Of(d); again != roof {
		t.Errorf("got %+v, and then %+v, %v", roof, again, err)
	}
	if roof.Device != d.Info().Name || !strings.Contains(roof.Flops.Method, d.Info().ISA) || !strings.Contains(roof.Bandwidth.Method, "MiB") {
		t.Errorf("got %+v", roof)
	}
	if product := roof.Flops.PerSecond * roof.Bandwidth.PerSecond; product <= 0 || math.IsInf(product, 0) {
		t.Errorf("got %+v", roof)
	}
}

func TestRateIsTheBestAndOwnsUpToDisturbance(t *testing.T) {
	const s = time.Second
	if got := rateOf(100, []time.Duration{9 * s, 10 * s, 50 * s, 8 * s, 9 * s}); got != (rate{12.5, true}) {
		t.Errorf("with one slow run: got %+v", got)
	}
	got := rateOf(100, []time.Duration{20 * s, 10 * s, 30 * s})
	if got != (rate{10, false}) || !strings.Contains(got.peak("it").Method, "busy") {
		t.Errorf("with most runs slow: got %+v", got)
	}
}
