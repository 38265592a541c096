package filter

import (
	"math"
	"regexp"
	"slices"
	"testing"
)

func TestMatchesEitherName(t *testing.T) {
	for pattern, want := range map[string]bool{"": true, "^scale<float>$": true, "^_Z5": true, "cal": true, "double": false} {
		if got := New(regexp.MustCompile(pattern), 0, 0).Matches("_Z5scaleIfEvPT_"); got != want {
			t.Errorf("%q matches: %v, want %v", pattern, got, want)
		}
	}
}

func TestNext(t *testing.T) {
	for _, c := range []struct {
		skip, count uint64
		want        []int
	}{{0, 0, []int{0, 1, 2, 3}}, {1, 2, []int{1, 2}}, {3, math.MaxUint64, []int{3}}, {4, 0, nil}} {
		f := New(nil, c.skip, c.count)
		var got []int
		for i := range 4 {
			if f.Next() {
				got = append(got, i)
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("skip %d, count %d: launches %v, want %v", c.skip, c.count, got, c.want)
		}
	}
}
