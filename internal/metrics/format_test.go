package metrics

import (
	"bytes"
	"errors"
	"flag"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"vitro/internal/must"
)

var update = flag.Bool("update", false, "rewrite the samples of the present version")

// sample returns a layout, and two reports of two sets each.
func sample() (*Layout, []byte) {
	var metrics []*Metric
	for _, spec := range []MetricSpec{{Of: elapsed}, {Of: idle, Limit: capacity}, percent("", idle, capacity, "")} {
		metrics = append(metrics, &Metric{MetricSpec: spec, origin: &origin{id: 1}})
	}
	layout, _ := layOut(metrics)
	var raw []byte
	for i, row := range [][]uint64{{100, 10, 100}, {100, 40, 100}, {0, 0, 0}, {0, 0, 0}} {
		raw = layout.appendRecord(raw, row, i%2, 2)
	}
	return layout, raw
}

func exported() []byte {
	layout, raw := sample()
	return append(layout.ExportHead(len(raw)), raw...)
}

func TestSamplesOfVersion1(t *testing.T) {
	layout, raw := sample()
	for path, c := range map[string]struct {
		data []byte
		read func([]byte) (*Reports, error)
	}{"testdata/v1.raw": {raw, layout.Read}, "testdata/v1.export": {exported(), Import}} {
		if *update {
			if err := os.WriteFile(path, c.data, 0o644); err != nil {
				t.Fatal(err)
			}
		}
		r := must.Get(c.read(must.Get(os.ReadFile(path))))
		check := func(set int, maxima bool, idle uint64, ratio float32) {
			want := []Value{{Count: 100}, {Count: idle}, {IsRatio: true, Ratio: ratio}, {}, {}, {IsRatio: true}}
			if got := slices.Collect(r.Values(set, maxima)); !slices.Equal(got, want) {
				t.Errorf("%s, set %d, maxima %v: got %v, want %v", path, set, maxima, got, want)
			}
		}
		check(0, false, 10, 10)
		check(1, false, 40, 40)
		check(AllSets, false, 50, 25)
		check(AllSets, true, 200, 100)
		if r.Skip(1); r.Len() != 3 {
			t.Errorf("%s: %d values are left after one report", path, r.Len())
		}
	}
}

func TestEveryCutAndEveryFlippedBitIsAnError(t *testing.T) {
	layout, raw := sample()
	for _, c := range []struct {
		data []byte
		read func([]byte) (*Reports, error)
	}{{raw[:len(raw)/2], layout.Read}, {exported(), Import}} {
		for size := range c.data {
			if _, err := c.read(c.data[:size]); err == nil {
				t.Errorf("%d of %d bytes pass", size, len(c.data))
			}
		}
		for bit := range 8 * len(c.data) {
			changed := bytes.Clone(c.data)
			changed[bit/8] ^= 1 << (bit % 8)
			if _, err := c.read(changed); err == nil {
				t.Errorf("bit %d of %d bytes may be flipped", bit, len(c.data))
			}
		}
	}
	other := *layout
	other.fingerprint++
	if _, err := other.Read(raw); !errors.Is(err, ErrCorrupt) {
		t.Errorf("another group's data gives %v", err)
	}
}

// Its seeds have valid checksums around nonsense, which chance would never find.
func FuzzImport(f *testing.F) {
	random := rand.New(rand.NewPCG(1, 2))
	small := func() uint16 { return uint16(random.IntN(4)) }
	f.Add(exported())
	for range 500 {
		l := &Layout{shared: make([]bool, small())}
		for range small() {
			l.formulas = append(l.formulas, formula{small(), small(), small(), small() == 0, random.NormFloat64()})
		}
		var raw []byte
		for i := range int(small()) {
			raw = l.appendRecord(raw, slices.Repeat([]uint64{random.Uint64()}, len(l.shared)), i%2, int(small()))
		}
		f.Add(append(l.ExportHead(len(raw)), raw...))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := Import(data)
		if err != nil {
			return
		}
		for set := AllSets; set < r.Sets(); set++ {
			if got := len(slices.Collect(r.Values(set, set%2 == 0))); got != r.Len() {
				t.Errorf("set %d has %d values, not %d", set, got, r.Len())
			}
		}
	})
}
