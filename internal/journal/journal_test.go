package journal

import (
	"errors"
	"os"
	"testing"
)

func TestUpdatesReachAReaderAndACutEntryIsLeftOut(t *testing.T) {
	j, err := Create[string](t.TempDir(), ".test", 4096)
	if err != nil {
		t.Fatal(err)
	}
	first, err := j.Append("first", []byte{1, 2, 3})
	if err != nil {
		t.Fatal(err)
	}
	whole := j.Size()
	if _, err := j.Append("second", make([]byte, 9)); err != nil {
		t.Fatal(err)
	}
	if _, err := j.Append("large", make([]byte, 4096)); !errors.Is(err, ErrFull) {
		t.Errorf("an entry past the size gives %v", err)
	}
	first[1] = 7
	for size := j.Size(); size >= whole; size-- {
		if err := os.Truncate(j.path, int64(size)); err != nil {
			t.Fatal(err)
		}
		entries, err := Read[string](j.path)
		if want := 1 + size/j.Size(); err != nil || len(entries) != want || entries[0].Label != "first" || string(entries[0].Payload) != "\x01\x07\x03" {
			t.Fatalf("%d bytes give %v, %v", size, entries, err)
		}
	}
}
