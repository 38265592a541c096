package terminal

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// input is where commands come from.
type input interface {
	// prepare returns the function that waits for the next line, on any goroutine.
	prepare() func() (string, error)
	typed() bool
	position() string   // to put before an error
	notices() io.Writer // that does not garble a line being typed
	close()
}

func newInput(file *os.File) input {
	switch {
	case file != nil:
		return &script{file: file, name: file.Name()}
	case term.IsTerminal(unix.Stdin) && term.IsTerminal(unix.Stderr):
		return newEditor()
	}
	return &script{file: os.Stdin}
}

// script reads no further than the end of a line, because the program may share its file.
type script struct {
	file *os.File
	name string
	line int
}

const maxLine = 1 << 16

func (s *script) prepare() func() (string, error) {
	s.line++
	return func() (string, error) {
		var line []byte
		for one := make([]byte, 1); len(line) < maxLine; line = append(line, one[0]) {
			_, err := io.ReadFull(s.file, one)
			if err == nil && one[0] == '\n' || errors.Is(err, io.EOF) && len(line) > 0 {
				return string(line), nil
			} else if err != nil {
				return "", err
			}
		}
		return "", fmt.Errorf("a command is longer than %d bytes", maxLine)
	}
}

func (s *script) typed() bool        { return false }
func (s *script) notices() io.Writer { return os.Stderr }
func (s *script) close()             {}

func (s *script) position() string {
	if s.name == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d: ", s.name, s.line)
}

// editor has the terminal raw only while it waits for a line. The rest of the time it is the program's.
type editor struct {
	*term.Terminal
	cooked atomic.Pointer[term.State] // while the terminal is raw
}

func newEditor() *editor {
	e := &editor{Terminal: term.NewTerminal(&keyboard{}, "(vitro) ")}
	e.History, e.AutoCompleteCallback = openHistory(), complete
	return e
}

func (e *editor) prepare() func() (string, error) {
	if width, height, err := term.GetSize(unix.Stderr); err == nil && width > 0 {
		_ = e.SetSize(width, height) // it fails only as writing does, which ReadLine reports
	}
	if before, err := unix.IoctlGetTermios(unix.Stdin, unix.TCGETS); err == nil {
		state, _ := term.MakeRaw(unix.Stdin)
		e.cooked.Store(state)
		if raw, err := unix.IoctlGetTermios(unix.Stdin, unix.TCGETS); err == nil {
			raw.Oflag = before.Oflag // the program may print meanwhile
			_ = unix.IoctlSetTermios(unix.Stdin, unix.TCSETS, raw)
		}
	}
	return func() (string, error) {
		defer e.close()
		line, err := e.ReadLine()
		if errors.Is(err, io.EOF) {
			fmt.Fprintln(os.Stderr, "quit")
		}
		return line, err
	}
}

func (e *editor) typed() bool      { return true }
func (e *editor) position() string { return "" }

func (e *editor) notices() io.Writer {
	if e.cooked.Load() != nil {
		return e.Terminal
	}
	return os.Stderr
}

func (e *editor) close() {
	if state := e.cooked.Swap(nil); state != nil {
		_ = term.Restore(unix.Stdin, state) // a terminal that is gone needs no restoring
	}
}

// keyboard makes Ctrl-C clear the line, where the library would end the input, and
// takes a line feed for Enter, which is what Enter gave if it was pressed while the program ran.
type keyboard struct{ pending []byte }

func (k *keyboard) Write(p []byte) (int, error) { return os.Stderr.Write(p) }

func (k *keyboard) Read(p []byte) (int, error) {
	const ctrlC, toEndAndErase = "\x03", "\x05\x15"
	if len(k.pending) == 0 {
		n, err := os.Stdin.Read(p)
		if err != nil {
			return 0, err
		}
		k.pending = bytes.ReplaceAll(bytes.ReplaceAll(p[:n], []byte(ctrlC), []byte(toEndAndErase)), []byte("\n"), []byte("\r"))
	}
	n := copy(p, k.pending)
	k.pending = k.pending[n:]
	return n, nil
}

// complete finishes a command's name at a tab.
func complete(line string, pos int, key rune) (string, int, bool) {
	if key != '\t' || pos != len(line) {
		return "", 0, false
	}
	if cmd, rest, err := lookUp(line); err == nil && rest == "" {
		line = cmd.name + " "
	}
	return line, len(line), true
}

// history is a term.History that outlives the debugger, if its file can be written.
type history struct {
	path  string
	lines []string // oldest first
}

const maxHistory = 500

func openHistory() *history {
	folder := os.Getenv("XDG_STATE_HOME")
	if home, err := os.UserHomeDir(); folder == "" && err == nil {
		folder = filepath.Join(home, ".local", "state")
	}
	if folder == "" {
		return &history{}
	}
	h := &history{path: filepath.Join(folder, "vitro", "debug-history")}
	text, _ := os.ReadFile(h.path) // there is none at first
	h.lines = strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	return h
}

func (h *history) Len() int          { return len(h.lines) }
func (h *history) At(age int) string { return h.lines[len(h.lines)-1-age] }

func (h *history) Add(line string) {
	if strings.TrimSpace(line) == "" {
		return
	}
	h.lines = append(slices.DeleteFunc(h.lines, func(old string) bool { return old == line }), line)
	h.lines = h.lines[max(len(h.lines)-maxHistory, 0):]
	if h.path != "" && os.MkdirAll(filepath.Dir(h.path), 0o700) == nil {
		_ = os.WriteFile(h.path, []byte(strings.Join(h.lines, "\n")+"\n"), 0o600)
	}
}
