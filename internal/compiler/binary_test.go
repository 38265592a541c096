package compiler

import (
	"crypto/sha256"
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"vitro/internal/must"
)

func sample() []byte { return must.Get(os.ReadFile("testdata/version1.bin")) }

func TestLoadVersion1(t *testing.T) {
	p := must.Get(Finish(must.Get(Load(sample())), "-cl-mad-enable"))
	src := p.Sources[0]
	if answer(t, p) != 42 || p.Compiler != "clang 19" || p.Options.Text != "-DN=6" || src.Name != "sample.cl" || src.Headers[0].Name != "seven.h" {
		t.Errorf("got %+v", p)
	}
}

func TestLoadRefuses(t *testing.T) {
	changed := func(i int) []byte {
		data := sample()
		data[i]++
		return data
	}
	for _, test := range []struct {
		data []byte
		want string
	}{
		{nil, "not made by Vitro"}, {changed(0), "not made by Vitro"}, {changed(len(binaryMagic)), "version 2"},
		{changed(100), "damaged"}, {sample()[:200], "damaged"},
	} {
		if _, err := Load(test.data); !errors.Is(err, ErrBinary) || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %q", err, test.want)
		}
	}
}

// With the checksum mended, damage reaches the fields and the IR.
func TestLoadSurvivesDamage(t *testing.T) {
	whole, random := sample(), rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		data := slices.Clone(whole[:len(whole)-sha256.Size])
		data[random.IntN(len(data))] = whole[random.IntN(len(whole))]
		sum := sha256.Sum256(data)
		p, err := Load(append(data, sum[:]...))
		if err == nil {
			must.Get(Load(must.Get(p.MarshalBinary())))
		} else if p != nil || !errors.Is(err, ErrBinary) {
			t.Fatalf("got %v, %v", p, err)
		}
	}
}
