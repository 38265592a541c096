package e2e_test

import (
	"bufio"
	"io"
	"os"
	"strings"
	"testing"

	"vitro/internal/compiler/toolchain"
)

func newTerminalDesk(t *testing.T) desk {
	d := newDesk(t)
	d.Setenv("TERM", "xterm")
	d.Setenv("NO_COLOR", "")
	return d
}

// atTerminal returns all that a command shows on a terminal.
func (d desk) atTerminal(line string, more ...string) string {
	cmd := d.Command(d.vitro, words(line, more...)...)
	shown, _ := io.ReadAll(d.StartAtTerminal(cmd)) // a terminal ends with an error
	if err := cmd.Wait(); err != nil {
		d.t.Errorf("%s: %v\n%s", line, err, shown)
	}
	return string(shown)
}

func TestColourIsOnlyForATerminalThatWantsIt(t *testing.T) {
	for _, line := range []string{"doctor", "profile" + builtClient + "launch add 64 8 1", "check" + builtClient + "launch add 64 8 1"} {
		t.Run(words(line)[0], func(t *testing.T) {
			t.Parallel()
			d := newTerminalDesk(t)
			wantText(t, d.atTerminal(line), "\x1b[")
			piped := d.mustRun(line)
			d.Setenv("NO_COLOR", "1")
			for _, text := range []string{piped.Stdout + piped.Stderr, d.atTerminal(line)} {
				if text == "" || strings.Contains(text, "\x1b") {
					t.Errorf("got %q", text)
				}
			}
		})
	}
}

// wantProgress runs a command until the terminal shows a line with that text. It then makes the
// file "seen", and returns the command's standard output.
func (d desk) wantProgress(text, line string, more ...string) string {
	var stdout strings.Builder
	cmd := d.Command(d.vitro, words(line, more...)...)
	cmd.Stdout = &stdout
	screen := d.StartAtTerminal(cmd)
	terminal := bufio.NewScanner(screen)
	for shown := ""; !strings.Contains(shown, text); shown += terminal.Text() + "\n" {
		if !terminal.Scan() {
			d.t.Fatalf("%q never came in:\n%s", text, shown)
		}
	}
	d.WriteFile("seen", "")
	_, _ = io.Copy(io.Discard, screen)
	if err := cmd.Wait(); err != nil {
		d.t.Error(err)
	}
	d.wantNoTemporaryFiles()
	return stdout.String()
}

const untilSeen = "until [ -e seen ]; do sleep 0.2; done"

// stallClang makes each compilation wait for the file "seen".
func (d desk) stallClang() {
	clang, err := toolchain.Find(os.Getenv("VITRO_CLANG"))
	if err != nil {
		d.t.Fatal(err)
	}
	d.Setenv("VITRO_CLANG", d.WriteFile("slow-compiler", "#!/bin/sh\n(cd '"+d.Dir+"'; "+untilSeen+")\nexec "+clang.Path+" \"$@\"\n"))
}

func TestLongRunShowsProgressApartFromItsOutput(t *testing.T) {
	t.Parallel()
	client := strings.TrimSpace(builtClient) + " launch add 64 8 3 print"
	d := newTerminalDesk(t)
	if out := d.wantProgress("2 builds and 6 launches done", "profile sh -c", client+";"+client+";"+untilSeen); out != "3\n3\n" {
		t.Errorf("the program's output is %q", out)
	}
}

func TestLongBuildShowsProgress(t *testing.T) {
	t.Parallel()
	for text, line := range map[string]string{": 1 build under way": "check" + builtClient, ": reading src/count.cl": "compile src/count.cl"} {
		d := newTerminalDesk(t)
		d.stallClang()
		if out := d.wantProgress(text, line); strings.Contains(out, "vitro: after") {
			t.Errorf("progress is in the output:\n%s", out)
		}
	}
}

func TestUnwantedProgressIsNotEvenCounted(t *testing.T) {
	t.Parallel()
	const script = `echo "[$VITRO_PROGRESS_DIR]"`
	d := newTerminalDesk(t)
	wantText(t, d.atTerminal("profile sh -c", script), "[/")
	wantText(t, d.mustRun("profile sh -c", script).Stdout, "[]")
	d.Setenv("VITRO_PROGRESS", "0")
	wantText(t, d.atTerminal("profile sh -c", script), "[]")
}
