package kernelset_test

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	"vitro/internal/compiler"
	"vitro/internal/device"
	"vitro/internal/device/kernelset"
)

type kernel struct{ device.Kernel }

type code struct{ unloads int }

func (c *code) Unload() { c.unloads++ }

func TestEachKernelIsInspectedOnce(t *testing.T) {
	var inspections atomic.Int32
	var s kernelset.Set[*kernel]
	s.Init(nil, func(_ *compiler.Program, name string) (*kernel, error) {
		if inspections.Add(1); name == "bad" {
			return nil, errors.New("too large")
		}
		return &kernel{}, nil
	})
	var group sync.WaitGroup
	for _, name := range []string{"good", "bad", "good", "bad"} {
		group.Go(func() {
			if k, err := s.Kernel(name); (k == nil) != (name == "bad") || (err == nil) != (name == "good") {
				t.Errorf("%s: got %v, %v", name, k, err)
			}
		})
	}
	if group.Wait(); inspections.Load() != 2 {
		t.Errorf("two kernels took %d inspections", inspections.Load())
	}
}

func TestLateCodeIsUnloaded(t *testing.T) {
	var s kernelset.Set[*kernel]
	var early, late code
	if err := s.Keep(&early); err != nil || early.unloads != 0 {
		t.Fatalf("got %v and %d unloads", err, early.unloads)
	}
	s.UnloadCode()
	if err := s.Keep(&late); err == nil || early.unloads != 1 || late.unloads != 1 {
		t.Errorf("got %v, and %d and %d unloads", err, early.unloads, late.unloads)
	}
}
