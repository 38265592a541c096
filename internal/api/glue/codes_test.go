package glue

import (
	"errors"
	"fmt"
	"testing"
)

type result int32

func (r result) Error() string { return fmt.Sprint("result ", int32(r)) }

func TestCodesPreferAWrappedCodeAndThenTheFirstRow(t *testing.T) {
	first, second := errors.New("first"), errors.New("second")
	codes := Codes[result]{{first, 1}, {second, 2}}
	for err, want := range map[error]result{
		fmt.Errorf("why: %w", second): 2, errors.Join(second, first): 1, errors.Join(first, result(3)): 3, errors.New("other"): 0,
	} {
		if got, ok := codes.Of(err); got != want || ok != (want != 0) {
			t.Errorf("%q gives %d, %t, want %d", err, got, ok, want)
		}
	}
}
