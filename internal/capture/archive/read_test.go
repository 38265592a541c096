package archive

import (
	"archive/zip"
	"bytes"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"
)

func sample(t testing.TB) []byte {
	data, err := os.ReadFile("testdata/v1.capture")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// readAll reads what a replay would, and checks what it relies on.
func readAll(t testing.TB, data []byte) error {
	f, err := Open(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return err
	}
	var chunk bytes.Buffer
	for i := range f.Launches {
		l, err := f.Launch(i)
		if err != nil {
			return err
		}
		for _, blob := range l.Blobs() {
			for c := range blob.Chunks {
				if err := f.Chunk(&chunk, blob, c); err != nil {
					return err
				}
				if chunk.Len() != blob.ChunkSize(c) || chunk.Len() == 0 {
					t.Fatalf("chunk %d of %d bytes has %d", c, blob.Size, chunk.Len())
				}
			}
		}
		for _, a := range l.Arguments {
			if b := a.Buffer; b != nil && b.End() > l.Regions[l.Regions.Find(b.Address)].End() {
				t.Fatalf("%+v is outside its region", b)
			}
		}
	}
	return nil
}

// edited returns the sample with one entry changed, and right checksums.
func edited(t testing.TB, name string, edit func([]byte) []byte) []byte {
	var out bytes.Buffer
	data, w := sample(t), zip.NewWriter(&out)
	r, _ := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	for _, entry := range r.File {
		if entry.Name != name {
			_ = w.Copy(entry)
			continue
		}
		from, _ := entry.Open()
		text, _ := io.ReadAll(from)
		to, _ := w.CreateHeader(&zip.FileHeader{Name: name})
		_, _ = to.Write(edit(text))
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestDamageIsNamed(t *testing.T) {
	if err := readAll(t, sample(t)); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ entry, pattern, with, want string }{
		{headerName, `"version":1`, `"version":2,"launches":"many"`, "format version 2"},
		{headerName, `"launches":\d+`, `"launches":10`, `"launches/10.json" is missing`},
		{headerName, `"launches":\d+`, `"launches":-1`, "impossible"},
		{launchName(0), `"dimensions":1`, `"dimensions":4`, "4 dimensions"},
		{launchName(0), `"chunks":\["\w+"`, `"chunks":["../x"`, `"../x" is missing`},
		{launchName(0), `"before":\{"size":\d+`, `"before":{"size":1099511627776`, "list of chunks"},
		{launchName(0), `("regions":\[\{"address":)\d+`, `${1}18446744073709551615`, "out of order"},
		{launchName(0), `("buffer":\{"address":\d+,"size":)\d+`, `${1}9223372036854775807`, "in no region"},
		{launchName(8), `"pitch":\[32`, `"pitch":[64`, "impossible image"},
		{launchName(8), `"sampler":\d+`, `"sampler":14`, "or sampler"},
	} {
		data := edited(t, c.entry, func(text []byte) []byte { return regexp.MustCompile(c.pattern).ReplaceAll(text, []byte(c.with)) })
		if err := readAll(t, data); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s gives %v, want %q", c.with, err, c.want)
		}
	}
	for size := 0; size < len(sample(t)); size += 997 {
		if readAll(t, sample(t)[:size]) == nil {
			t.Errorf("the first %d bytes pass for the whole", size)
		}
	}
}

func FuzzFile(f *testing.F) {
	f.Add(sample(f))
	f.Fuzz(func(t *testing.T, data []byte) { _ = readAll(t, data) })
}

// Checksums keep FuzzFile from what lies behind them.
func FuzzLaunch(f *testing.F) {
	for i := range 9 {
		edited(f, launchName(i), func(text []byte) []byte { f.Add(text); return text })
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		_ = readAll(t, edited(t, launchName(0), func([]byte) []byte { return text }))
	})
}
