package probed

import (
	"bytes"
	"io"
	"os"
	"testing"
	"unicode"

	"vitro/internal/must"
	"vitro/internal/report"
)

func FuzzResults(f *testing.F) {
	saved, err := os.ReadFile("../../probe/testdata/probed-v1.json")
	must.Do(f, err)
	f.Add(saved)
	f.Add([]byte(`{"version": 1, "columns": [{"name": "\u001b[2J"}], "fields": ["\t"], "records": [{"values": {"\t": null}}], "kernels": [{"lines": [{}]}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := Format.Decode(report.Saved{Data: data})
		if err != nil {
			return
		}
		var text bytes.Buffer
		if p = Merge(p, p); p.WriteText(&text) != nil || p.WriteJSON(io.Discard) != nil {
			t.Fatalf("cannot show %s", data)
		}
		if bytes.ContainsFunc(text.Bytes(), func(r rune) bool { return unicode.IsControl(r) && r != '\n' }) {
			t.Fatalf("the text has control characters: %q", &text)
		}
	})
}
