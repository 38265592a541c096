package host_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"vitro/internal/e2e"
	"vitro/internal/report/findings"
)

func prepare(t *testing.T) (s *e2e.Sandbox, vitro, client string) {
	t.Parallel()
	return e2e.New(t), e2e.Built(t, "vitro"), e2e.CompileC(t, "-g", "testdata/client.c", "-lze_loader")
}

func notesIn(t *testing.T, s *e2e.Sandbox, name string) []findings.Finding {
	t.Helper()
	r, err := findings.ReadFile(filepath.Join(s.Dir, name))
	if err != nil || len(r.Findings) > 0 {
		t.Fatalf("got %+v, %v", r, err)
	}
	return r.Notes
}

func TestEachMisuseIsOneNoteAtItsLine(t *testing.T) {
	s, vitro, client := prepare(t)
	s.MustRun(vitro, "check", "--json", "f.json", client)
	notes := notesIn(t, s, "f.json")
	source, _ := os.ReadFile("testdata/client.c")
	mark, wanted := regexp.MustCompile(`// (\d+x [\w-]+): (.*)`), 0
	for i, line := range strings.Split(string(source), "\n") {
		want := mark.FindStringSubmatch(line)
		if want == nil {
			continue
		}
		wanted++
		if !slices.ContainsFunc(notes, func(n findings.Finding) bool {
			return n.Host[0].Line == i+1 && fmt.Sprint(n.Count, "x ", n.Kind) == want[1] && strings.Contains(n.Message, want[2])
		}) {
			t.Errorf("line %d lacks its note: %s", i+1, want[0])
		}
	}
	if t.Failed() || len(notes) != wanted {
		t.Fatalf("want %d notes, got %+v", wanted, notes)
	}
	var chain []string
	for _, frame := range notes[0].Host {
		chain = append(chain, frame.Function+" "+filepath.Base(frame.File))
	}
	if want := []string{"make_buffer client.c", "opencl client.c", "main client.c"}; !slices.Equal(chain, want) {
		t.Errorf("the backtrace is %q", chain)
	}
}

func TestNotesAreSeenBeforeTheEndAndSurviveACrash(t *testing.T) {
	s, vitro, client := prepare(t)
	cmd := s.Command(vitro, "check", "--json", "f.json", client, "crash")
	input, _ := cmd.StdinPipe()
	output, _ := cmd.StderrPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	lines := bufio.NewScanner(output)
	if !lines.Scan() || !strings.HasPrefix(lines.Text(), "Vitro check on ") {
		t.Errorf("the first line is %q", lines.Text())
	}
	for lines.Scan() { // the program waits for its input to end
		if strings.Contains(lines.Text(), "power of two") {
			break
		}
	}
	_ = input.Close()
	rest, _ := io.ReadAll(output)
	if err := cmd.Wait(); err == nil || !strings.Contains(err.Error(), "aborted") || strings.Contains(string(rest), "note:") {
		t.Errorf("got %v, after\n%s", err, rest)
	}
	if notes := notesIn(t, s, "f.json"); len(notes) != 4 {
		t.Errorf("want the four failures and no leak, got %+v", notes)
	}
}

func TestFilesAreSavedWhenNobodyReadsTheText(t *testing.T) {
	s, vitro, client := prepare(t)
	s.MustRun("sh", "-c", "$0 check --json f.json $1 few 2>&1 | true", vitro, client)
	if len(notesIn(t, s, "f.json")) == 0 {
		t.Error("the notes are lost")
	}
}

func TestProcessesChecksAndSuppressions(t *testing.T) {
	s, vitro, client := prepare(t)
	s.WriteFile("rules", "api-error call=ze*\n* function=make_buffer\n")
	ranks := []string{"sh", "-c", "PMI_RANK=0 $0 few; PMI_RANK=1 $0 few", client}
	r := s.MustRun(vitro, append([]string{"check", "--checks", "no-leak", "--suppress", "rules", "--json", "%r.json", "--log-file", "%r.txt"}, ranks...)...)
	if log := s.ReadFile("1.txt"); r.Stderr != "" || !strings.Contains(log, "called in rank 1 from") || !strings.Contains(log, "Not looked for: leak.") {
		t.Errorf("standard error is %q, and the log\n%s", r.Stderr, log)
	}
	s.MustRun(vitro, "report", "0.json", "1.json", "--json", "sum.json")
	if notes := notesIn(t, s, "sum.json"); len(notes) != 3 || notes[0].Count != 6 || notes[1].Count != 2 {
		t.Errorf("the sum has %+v", notes)
	}
}

func TestMistakesStopTheCommandBeforeTheProgramRuns(t *testing.T) {
	t.Parallel()
	s, vitro := e2e.New(t), e2e.Built(t, "vitro")
	s.WriteFile("rules", "# fine\nrace\n")
	for flags, want := range map[string]string{
		"--checks races":       `"races" is not one of`,
		"--suppress rules":     "rules:2: ",
		"--suppress absent":    "absent",
		"--error-exitcode 256": "0 to 255",
		"--sarif absent/f":     "cannot write absent/f",
	} {
		if r := s.Run(vitro, strings.Fields("check "+flags+" echo ran")...); r.Code == 0 || r.Stdout != "" || !strings.Contains(r.Stderr, want) {
			t.Errorf("%s: got %+v", flags, r)
		}
	}
}
