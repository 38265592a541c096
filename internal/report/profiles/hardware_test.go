package profiles

import (
	"math"
	"strings"
	"testing"
)

func TestHardwareSampleOpensAndMerges(t *testing.T) {
	p, err := Read("testdata/profile-v1-hardware.json")
	if err != nil {
		t.Fatal(err)
	}
	for _, part := range []string{"4.40 TB/s      91%", "26.2 TFLOP/s      39%", "limited by too few work-groups"} {
		if out := text(t, p); !strings.Contains(out, part) {
			t.Errorf("%q is missing from:\n%s", part, out)
		}
	}
	once, twice := p.Kernels[0].Hardware, Merge(p, p).Kernels[0].Hardware
	if twice.Flops != 2*once.Flops || twice.Limit != once.Limit || math.Abs(*twice.FlopRate / *once.FlopRate - 1) > 1e-9 {
		t.Errorf("%+v and itself came to %+v", once, twice)
	}
}
