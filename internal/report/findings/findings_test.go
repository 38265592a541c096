package findings

import (
	"bytes"
	"encoding/json"
	"flag"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode"

	"vitro/internal/report"
)

var update = flag.Bool("update", false, "rewrite the views in testdata")

func sample(t testing.TB) *Report {
	r, err := ReadFile("testdata/v1.json")
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestViewsOfVersion1(t *testing.T) {
	for name, write := range map[string]func(io.Writer) error{"testdata/v1.txt": sample(t).WriteText, "testdata/v1.sarif": sample(t).WriteSARIF} {
		var got bytes.Buffer
		err := write(&got)
		if err == nil && *update {
			err = os.WriteFile(name, got.Bytes(), 0o666)
		}
		if want, _ := os.ReadFile(name); err != nil || !bytes.Equal(got.Bytes(), want) {
			t.Errorf("%s differs (%v); got\n%s", name, err, &got)
		}
	}
}

func TestSummarySaysHowToLetAWriteHappen(t *testing.T) {
	r := sample(t)
	for kind, hinted := range map[Kind]bool{ReadOnlyWrite: true, OutOfBounds: false} {
		r.Findings = []Finding{{Kind: kind}}
		if got := strings.Join(remarks(r), "\n"); strings.Contains(got, "--checks no-"+string(kind)) != hinted {
			t.Errorf("after a finding of %s the remarks are %q", kind, got)
		}
	}
}

func race(line, other int, object string) Finding {
	return Finding{
		Kind: DataRace, Kernel: "k", Count: 1, Object: &Object{Name: object}, OtherLine: other,
		Site:  Site{Place: Place{File: "src/k.cl", Line: line}, Calls: []Frame{{Function: "helper"}}},
		Other: &Site{Place: Place{File: "src/k.cl", Line: other}},
	}
}

func TestMergeKeepsEachBugOnce(t *testing.T) {
	first := &Report{Findings: []Finding{race(5, 7, "a"), race(7, 5, "b"), race(5, 8, "a")}}
	sum := Merge(first, first, &Report{Findings: []Finding{race(5, 7, "c")}})
	if f := sum.Findings; len(f) != 2 || f[0].Count != 5 || !slices.Equal(f[0].AlsoIn, []string{"b", "c"}) || f[1].Count != 2 || len(f[1].AlsoIn) != 0 {
		t.Errorf("got %+v", f)
	}
	if f := first.Findings[0]; f.Count != 1 || f.AlsoIn != nil {
		t.Errorf("an input became %+v", f)
	}
}

func TestSuppressions(t *testing.T) {
	for rules, want := range map[string]bool{
		"*":                             true,
		"# nothing\n\n data-race # x\r": true,
		"leak\ndata-race line=7":        true,
		"* file=k.cl function=help*":    true,
		"* file=src/*.cl object=a":      true,
		"data-race\t# after a tab":      true,
		"\uFEFFdata-race":               true,
		"# *":                           false,
		"leak":                          false,
		"* file=.cl":                    false,
		"* kernel=.":                    false,
		"data-race kernel=k object=b":   false,
	} {
		s, err := ParseSuppressions("f", rules)
		r := Report{Findings: []Finding{race(5, 7, "a")}}
		if s.Apply(&r); err != nil || len(r.Suppressed) == 1 != want || len(r.Findings) == 1 == want {
			t.Errorf("%q gives %+v, %v", rules, r, err)
		}
	}
	for _, rules := range []string{"race", "* kernel", "* kernel=", "* colour=red", "vitro-suppressions 2", "vitro-suppressions"} {
		if _, err := ParseSuppressions("f", "\n"+rules); err == nil || !strings.HasPrefix(err.Error(), "f:2: ") {
			t.Errorf("%q gives %v", rules, err)
		}
	}
}

func TestSuppressionsOfVersion1(t *testing.T) {
	text, err := os.ReadFile("testdata/v1.suppressions")
	if err != nil {
		t.Fatal(err)
	}
	s, err := ParseSuppressions("v1", string(text))
	r := Report{Findings: []Finding{race(5, 7, "a"), race(5, 8, "a")}, Notes: []Finding{{Kind: APIError, Call: "clGetDeviceInfo"}}}
	if s.Apply(&r); err != nil || len(s) != 5 || len(r.Findings) != 1 || r.Findings[0].OtherLine != 8 || len(r.Notes) != 0 {
		t.Errorf("%d rules leave %+v: %v", len(s), r, err)
	}
}

func TestANoteIsSuppressedByTheLineThatItShows(t *testing.T) {
	s, err := ParseSuppressions("f", "leak file=main.c line=12")
	leak := func(line int) Finding {
		return Finding{Kind: Leak, Call: "clCreateBuffer", Host: []HostFrame{{File: "main.c", Line: line}}}
	}
	r := Report{Notes: []Finding{leak(12), leak(13)}}
	if s.Apply(&r); err != nil || len(r.Notes) != 1 || r.Notes[0].Host[0].Line != 13 {
		t.Errorf("%+v is left: %v", r.Notes, err)
	}
}

// A C library with debug information has lines, which are not the user's for that.
func TestBacktraceOfAnInterpreter(t *testing.T) {
	const libc = "/usr/lib/x86_64-linux-gnu/libc.so.6"
	got := brief([]HostFrame{
		{Module: "/venv/_cl.so", Offset: 1},
		{Module: "/usr/bin/python3", Function: "eval", Offset: 2},
		{Module: "/usr/bin/python3", Function: "run", Offset: 3},
		{Module: libc, Function: "exit", File: "exit.c", Line: 58},
	}, maxShownFrames)
	if want := []string{"_cl.so+0x1", "run at python3+0x3, through 1 more", "exit at exit.c:58"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestParseChecks(t *testing.T) {
	for list, want := range map[string][]bool{
		"": {true, true}, "all": {true, true}, "leak": {false, true}, "no-leak": {true, false},
		"leak, data-race": {true, true}, "all,no-data-race": {false, true}, "misaligned": {false, false},
	} {
		if c, err := ParseChecks(list); err != nil || c.Has(DataRace) != want[0] || c.Has(Leak) != want[1] || !c.Has(Unchecked) {
			t.Errorf("%q leaves out %v: %v", list, c.Off(), err)
		}
	}
	for _, list := range []string{",", "no-all", "unchecked", "leak,races"} {
		if _, err := ParseChecks(list); err == nil {
			t.Errorf("%q is accepted", list)
		}
	}
}

func TestTheMarkStandsUnderItsColumn(t *testing.T) {
	for _, before := range []string{"\t", "/* é\x1b */ ", strings.Repeat("long; ", 100)} {
		f := Finding{Kind: Misaligned, Site: Site{Place: Place{"k.cl", 3, len(before) + 1, before + "@" + strings.Repeat(" x", 200)}}}
		var text strings.Builder
		if err := (&Report{Findings: []Finding{f}}).WriteText(&text); err != nil {
			t.Fatal(err)
		}
		lines := strings.Split(text.String(), "\n")
		if source, mark := []rune(lines[3]), []rune(lines[4]); slices.Index(source, '@') != slices.Index(mark, '^') || len(source) > 130 {
			t.Errorf("got\n%s", &text)
		}
	}
}

func TestForeignFilesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		`{"version": 2, "findings": 3}`:    "format version 2",
		`{"version": 1, "kernels": []}`:    "not a report",
		`{"version": 1, "findings": [{}]}`: "damaged",
		`{"version": 1, "findi`:            "not a report",
	} {
		if _, err := Format.Decode(report.Saved{Data: []byte(text)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", text, err)
		}
	}
}

func FuzzSuppressions(f *testing.F) {
	saved, _ := os.ReadFile("testdata/v1.suppressions")
	f.Add(string(saved))
	f.Add("* file=[a-\\*.cl line=7 # x\r\ndata-race kernel=caf\xe9")
	f.Fuzz(func(t *testing.T, rules string) {
		s, err := ParseSuppressions("f", rules)
		if err != nil {
			return
		}
		r := Report{Findings: []Finding{race(5, 7, "a")}}
		if s.Apply(&r); len(r.Findings)+len(r.Suppressed) != 1 {
			t.Fatalf("%q gives %+v", rules, r)
		}
	})
}

func FuzzViews(f *testing.F) {
	saved, _ := json.Marshal(sample(f))
	f.Add(saved)
	f.Add([]byte(`{"version": 1, "findings": [{"kind": "\u001b[2J", "source": "é", "line": -1, "column": 2, "work_item": [], "other": {}, "launch": {}}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := Format.Decode(report.Saved{Data: data})
		if err != nil {
			return
		}
		var text, sarif bytes.Buffer
		if r = Merge(r, r); r.WriteText(&text) != nil || r.WriteSARIF(&sarif) != nil || !json.Valid(sarif.Bytes()) {
			t.Fatalf("cannot show %s", data)
		}
		if bytes.ContainsFunc(text.Bytes(), func(r rune) bool { return unicode.IsControl(r) && r != '\n' }) {
			t.Fatalf("the text has control characters: %q", &text)
		}
	})
}
