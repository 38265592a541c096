package debugger_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"vitro/internal/must"
)

// talk is a running command, with all that it writes in one stream.
type talk struct {
	*exec.Cmd
	t      *testing.T
	input  io.WriteCloser
	output *bufio.Reader
}

func (b *bench) talk(t *testing.T, args ...string) *talk {
	c := &talk{Cmd: b.Command(args[0], args[1:]...), t: t}
	c.input, c.output = must.Get(c.StdinPipe()), bufio.NewReader(must.Get(c.StdoutPipe()))
	if c.Stderr = c.Stdout; c.Start() != nil {
		t.Fatal("cannot start", args)
	}
	return c
}

// talkAtTerminal gives the command a terminal of its own.
func (b *bench) talkAtTerminal(t *testing.T, args ...string) *talk {
	b.Setenv("XDG_STATE_HOME", b.Dir)
	cmd := b.Command(args[0], args[1:]...)
	terminal := b.StartAtTerminal(cmd)
	return &talk{cmd, t, terminal, bufio.NewReader(terminal)}
}

// say types something, and returns what comes up to the wanted text.
func (c *talk) say(keys, want string) string {
	c.t.Helper()
	if keys != "" {
		must.Get(io.WriteString(c.input, withLines(keys)))
	}
	var heard []byte
	for !strings.HasSuffix(string(heard), withLines(want)) {
		next, err := c.output.ReadByte()
		if err != nil {
			c.t.Fatalf("after %q, %q never came in:\n%s", keys, want, heard)
		}
		heard = append(heard, next)
	}
	return string(heard)
}

func (c *talk) wantExit(status int) {
	c.t.Helper()
	if _ = c.Wait(); c.ProcessState.ExitCode() != status {
		c.t.Errorf("got %v, want status %d", c.ProcessState, status)
	}
}

func TestTyping(t *testing.T) {
	const prompt, up, left, ctrlC, ctrlD = "(vitro) ", "\x1b[A", "\x1b[D", "\x03", "\x04"
	b := newBench(t)
	c := b.talkAtTerminal(t, append([]string{b.vitro, "debug"}, b.launch("kernels.cl", "endless 4 1 4 1")...)...)
	c.say("", prompt)
	c.say("nonsense"+ctrlC+"tbr\t@spin if spinning\r", "pending")
	c.say("", prompt)
	c.say("run\r", "Temporary breakpoint 1, endless")
	c.say("", prompt)
	c.say("p spinning + 2\r", "spinning + 2 = 3")
	c.say("", prompt)
	c.say(up+left+"1\r", "spinning + 12 = 13")
	c.say("", prompt)
	c.say("c\r", "\n")
	for must.Get(unix.IoctlGetTermios(int(c.input.(*os.File).Fd()), unix.TCGETS)).Lflag&unix.ISIG == 0 {
		time.Sleep(time.Millisecond) // until Ctrl-C is a signal again
	}
	c.say(ctrlC, "Interrupted, endless at kernels.cl:@spin, item 2")
	c.say("", prompt)
	c.say("set var spinning = 0\r", prompt)
	c.say("c\r", "result 42 1")
	c.say(ctrlD, "exited with status 3") // the terminal is the program's while it runs
	c.say("", prompt)
	c.say(ctrlD, "quit")
	c.wantExit(hostStatus)
	wantInOrder(t, b.ReadFile("vitro/debug-history"), "run\n", "set var spinning = 0\n")
}

// spinning returns a debugger that is stopped in an endless kernel, and reads its commands from a pipe, and the program's id.
func spinning(t *testing.T, b *bench) (c *talk, pid int) {
	program := b.WriteFile("program", "echo $$; exec "+strings.Join(b.launch("kernels.cl", "endless 4 1 4 1"), " "))
	c = b.talk(t, b.vitro, "debug", program)
	c.say("tbreak @spin if spinning\n", "\n")
	must.Get(fmt.Sscan(c.say("run\n", "\n"), &pid))
	c.say("", "global id 2")
	return c, pid
}

func TestProgramOutlivesDebugger(t *testing.T) {
	c, _ := spinning(t, newBench(t))
	c.say("print spinning = 0\n", "= 0 = 0")
	if err := c.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	c.say("", "result 42 1")
	_ = c.input.Close()
	c.wantExit(-1)
}

func TestDebuggerOutlivesProgram(t *testing.T) {
	c, pid := spinning(t, newBench(t))
	if err := syscall.Kill(pid, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	c.say("", "The program died of SIGKILL")
	c.say("print spinning\n", "the program is not running")
	_ = c.input.Close()
	c.wantExit(-1)
}

func TestAttach(t *testing.T) {
	b := newBench(t)
	b.Setenv("ZET_ENABLE_PROGRAM_DEBUGGING", "1")
	program := b.talk(t, b.launch("kernels.cl", "endless 4 1 4 1")...)
	r := b.debug("tbreak endless:@spin if spinning\ncontinue\nprint get_global_id(0)\nset var spinning = 0", "--pid", fmt.Sprint(program.Process.Pid))
	if r.Stdout != "get_global_id(0) = 2\n" || r.Code != 0 {
		t.Errorf("%+v", r)
	}
	program.say("", "result 42 1")
	_ = program.input.Close()
	program.wantExit(hostStatus)
}
