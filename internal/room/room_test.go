package room

import (
	"errors"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// leave limits the process to what it has and that much more, until the test ends.
func leave(t *testing.T, resource, column int, bytes int64) {
	var old unix.Rlimit
	err := unix.Getrlimit(resource, &old)
	if err = errors.Join(err, unix.Setrlimit(resource, &unix.Rlimit{Cur: uint64(inUse(column) + bytes), Max: old.Max})); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Setrlimit(resource, &old) })
}

func TestReservationsShareTheRoom(t *testing.T) {
	for _, kind := range kinds {
		t.Run(kind.option, func(t *testing.T) {
			leave(t, kind.resource, kind.column, 1<<30)
			release, err := Reserve(600 << 20)
			if err != nil {
				t.Fatal(err)
			}
			if _, err := Reserve(600 << 20); err == nil || !strings.Contains(err.Error(), "ulimit "+kind.option) {
				t.Errorf("a second one gives %v", err)
			}
			release()
			if release, err = Reserve(600 << 20); err != nil {
				t.Fatal(err)
			}
			release()
		})
	}
}

func TestGarbageIsNoReasonToRefuseButValuesAre(t *testing.T) {
	leave(t, unix.RLIMIT_AS, 0, 400<<20)
	const count = 4 << 20
	var kept [][]byte
	defer func() {
		if _, refused := recover().(*Error); !refused || len(kept) < 100_000 {
			t.Errorf("refused: %t, with %d values", refused, len(kept))
		}
	}()
	for id := range 2 * count {
		if CountValue(id); id < count {
			kept = kept[:0]
		}
		kept = append(kept, make([]byte, 256))
	}
}
