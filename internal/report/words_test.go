package report

import "testing"

func TestScaledRoundsIntoTheNextUnit(t *testing.T) {
	for n, want := range map[uint64]string{0: "0 B", 999: "999 B", 9996: "10.0 kB", 999_600: "1.00 MB", 2e15: "2000 TB"} {
		if got := ByteCount(n); got != want {
			t.Errorf("%d is %q, want %q", n, got, want)
		}
	}
}
