package profiles_test

import (
	"bytes"
	"io"
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"vitro/internal/report/profiles"
	"vitro/internal/report/profiles/html"
	"vitro/internal/report/profiles/pprof"
)

const mergedSample = "testdata/merged-v1.json"

var (
	scalar    = regexp.MustCompile(`: ("[^"]*"|[-0-9.e+]+|true|false)`)
	listStart = regexp.MustCompile(`"\w+": [\[{]`)
	numbers   = []string{"0", "0", "1", "7", "-1", "1e-300", "1e300", "1099511627776", "9223372036854775807", "18446744073709551615"}
	texts     = []string{`""`, `"\u001b[2J"`, `"</style><script>"`, `"local"`, `"a\nb\nc"`}
)

// damage changes one thing in a profile: mostly a value for another of its type, so that many results are still read.
func damage(data []byte, r *rand.Rand) []byte {
	pick := func(pattern *regexp.Regexp) []int {
		found := append(pattern.FindAllIndex(data, -1), []int{0, 0})
		return found[r.IntN(len(found))]
	}
	at, with := pick(scalar), ": null"
	switch roll := r.IntN(20); {
	case roll == 0:
		return data[:r.IntN(len(data)+1)]
	case roll < 4: // a list goes missing, by taking a name that nobody knows
		at = pick(listStart)
		at[1], with = at[0]+min(at[1]-at[0], 1), `"x`
	case roll < 6:
	case bytes.HasPrefix(data[at[0]:], []byte(`: "`)):
		with = ": " + texts[r.IntN(len(texts))]
	default:
		with = ": " + numbers[r.IntN(len(numbers))]
	}
	return []byte(string(data[:at[0]]) + with + string(data[at[1]:]))
}

// tryProfile checks that data is either refused by name, or survives every view.
func tryProfile(t *testing.T, data []byte) (accepted bool) {
	path := filepath.Join(t.TempDir(), "damaged.json")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	p, err := profiles.Read(path)
	if err != nil {
		if !strings.HasPrefix(err.Error(), path) {
			t.Errorf("the file is not named in %q", err)
		}
		return false
	}
	sound, err := profiles.Read(mergedSample)
	if err != nil {
		t.Fatal(err)
	}
	var shown, page strings.Builder
	gate := profiles.Gate{Percent: big.NewRat(5, 1), PerLaunch: true}
	for _, p := range []*profiles.Profile{profiles.Merge(p), profiles.Merge(p, p, sound)} {
		for _, err := range []error{
			p.WriteJSON(io.Discard), pprof.Write(p, io.Discard), p.WriteText(&shown), html.Write(p, &page),
			profiles.Compare(sound, p, gate).WriteText(&shown), profiles.Compare(p, sound, gate).WriteText(&shown),
		} {
			if err != nil {
				t.Errorf("%v, for:\n%s", err, data)
			}
		}
	}
	if strings.Contains(page.String(), "<script") {
		t.Errorf("the page has a script, for:\n%s", data)
	}
	for _, bad := range []string{"\x1b", "NaN", "Inf"} {
		if strings.Contains(shown.String()+page.String(), bad) && !bytes.Contains(data, []byte(bad)) {
			t.Errorf("a view has %q, for:\n%s", bad, data)
		}
	}
	return true
}

func sampleData(tb testing.TB) []byte {
	data, err := os.ReadFile(mergedSample)
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func TestDamagedProfiles(t *testing.T) {
	const cases = 100
	accepted := 0
	for seed := range uint64(cases) {
		data, r := sampleData(t), rand.New(rand.NewPCG(seed, 1))
		for range 1 + r.IntN(8) {
			data = damage(data, r)
		}
		if tryProfile(t, data) {
			accepted++
		}
	}
	if accepted < cases/10 || accepted > cases*9/10 {
		t.Errorf("%d of %d were accepted, which tests too little", accepted, cases)
	}
}

func FuzzProfile(f *testing.F) {
	f.Add(sampleData(f))
	f.Fuzz(func(t *testing.T, data []byte) { tryProfile(t, data) })
}

func TestImpossibleProfilesAreRefusedByName(t *testing.T) {
	for _, kernel := range []string{
		`{}`,
		`{"name": "k"}`,
		`{"name": "k", "launches": 9223372036854775808}`,
		`{"name": "k", "launches": 1, "time_ns": -5}`,
		`{"name": "k", "launches": 1, "lines": [{"line": 1}]}`,
		`{"name": "k", "launches": 1, "counters": {}, "lines": [{"line": -1}]}`,
	} {
		if tryProfile(t, []byte(`{"version": 1, "kernels": [`+kernel+`]}`)) {
			t.Errorf("%s was accepted", kernel)
		}
	}
	if !tryProfile(t, []byte(`{"version": 1, "kernels": [{"name": "k", "launches": 1, "counters": {"flops": 1}}]}`)) {
		t.Error("a profile without its optional fields was refused")
	}
}
