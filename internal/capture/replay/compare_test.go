package replay

import (
	"encoding/binary"
	"math"
	"reflect"
	"testing"
)

func floats(values ...float32) (data []byte) {
	for _, v := range values {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(v))
	}
	return data
}

func TestFloatsThatAreNoNumbers(t *testing.T) {
	float, _ := ParseElement("float")
	nan, otherNaN, inf := math.Float32frombits(0x7fc00000), math.Float32frombits(0x7fffffff), float32(math.Inf(1))
	want, got := floats(nan, nan, inf, inf, 0, 100), floats(otherNaN, 1, -inf, 1, 0.25, 101)
	views := []view{{0, int64(len(want)), Difference{Element: float}}}
	(&Options{Relative: 0.5}).compareChunk(views, 0, want, got)
	expected := Difference{
		Element: float, Count: 4, Absolute: 1, Relative: 0.01,
		Examples: []Example{{1, "NaN", "1"}, {2, "+Inf", "-Inf"}, {3, "+Inf", "1"}, {4, "0", "0.25"}},
	}
	if !reflect.DeepEqual(views[0].Difference, expected) {
		t.Errorf("got %+v", views[0].Difference)
	}
}

func TestAnElementCutShortIsNeverTolerated(t *testing.T) {
	double, _ := ParseElement("double")
	views := []view{{0, 11, Difference{Element: double}}}
	(&Options{Absolute: 1}).compareChunk(views, 8, []byte{1, 0, 0}, []byte{2, 0, 0})
	if d := views[0].Difference; d.Count != 1 || d.Examples[0].Index != 1 {
		t.Errorf("got %+v", d)
	}
}
