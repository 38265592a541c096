package terminal

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"vitro/internal/debug/wire"
	"vitro/internal/debugger"
)

// command is one that the user can give, by its name, one of its short names, or any prefix that is its alone.
type command struct {
	name, short string
	arguments   string // empty if it takes none; without brackets if it needs them
	help        string
	repeats     bool // on an empty line
	run         func(c *console, arguments string) error
}

func commands() []command {
	stepper := func(mode wire.Mode) func(*console, string) error {
		return func(c *console, count string) error { return c.step(mode, count) }
	}
	lister := func(class debugger.Class) func(*console, string) error {
		return func(c *console, _ string) error { return c.variables(class) }
	}
	return []command{
		{"break", "b br", "[PLACE] [if EXPR]", "Stop at KERNEL:LINE, FILE:LINE, LINE, or the start of a kernel or function", false, (*console).addBreak},
		{"tbreak", "tb", "[PLACE] [if EXPR]", "Likewise, once", false, (*console).addTemporary},
		{"watch", "wa", "EXPR [if EXPR]", "Stop when the value changes", false, (*console).addWatch},
		{"condition", "cond", "N [EXPR]", "Change or remove a breakpoint's condition", false, (*console).condition},
		{"ignore", "", "N COUNT", "Pass over a breakpoint's next hits", false, (*console).ignore},
		{"delete", "d", "[N...]", "Delete breakpoints, or all", false, (*console).delete},
		{"disable", "dis", "[N...]", "Switch breakpoints off", false, (*console).disable},
		{"enable", "", "[N...]", "Switch them on again", false, (*console).enable},
		{"run", "r", "", "Start the program, or start it again", false, (*console).run},
		{"start", "", "", "Likewise, and stop in the first kernel", false, (*console).start},
		{"continue", "c cont", "[COUNT]", "Run to the next stop; Ctrl-C interrupts", true, stepper(wire.Continue)},
		{"next", "n", "[COUNT]", "Run this work-item to its next line, over calls", true, stepper(wire.Next)},
		{"step", "s", "[COUNT]", "Likewise, into calls", true, stepper(wire.Step)},
		{"finish", "fin", "", "Run until the function returns", true, (*console).finish},
		{"interrupt", "", "", "Stop the kernel that is running, or the next", false, (*console).interrupt},
		{"print", "p", "[/x] EXPR", "Show a value; /x, /o, /t, /d, /u and /c choose how; p[0]@8 is eight of them", false, (*console).print},
		{"across", "", "[/x] EXPR", "Show a value in every work-item of the group", false, (*console).across},
		{"display", "", "[[/x] EXPR]", "Show a value at every stop", false, (*console).display},
		{"undisplay", "", "[N...]", "Stop showing it", false, (*console).undisplay},
		{"set", "", "var X = EXPR", "Change a variable, or memory", false, (*console).set},
		{"whatis", "", "EXPR", "Show its declared type", false, (*console).whatis},
		{"ptype", "", "EXPR", "Show what is in its type", false, (*console).ptype},
		{"item", "thread t", "[X[,Y[,Z]]]", "Move to another work-item of the group, by its local id", false, (*console).chooseItem},
		{"backtrace", "bt where", "[full]", "Show the calls that led here", false, (*console).backtrace},
		{"frame", "f", "[N]", "Show or choose a call", false, (*console).chooseFrame},
		{"up", "", "[COUNT]", "Move to the caller", true, (*console).up},
		{"down", "", "[COUNT]", "Move back", true, (*console).down},
		{"list", "l", "[PLACE[,LINE]]", "Show source", true, (*console).list},
		{"info locals", "", "", "Show the variables in scope", false, lister(debugger.InBlock)},
		{"info args", "", "", "Show the function's arguments", false, lister(debugger.Argument)},
		{"info globals", "", "", "Show the program-scope variables", false, lister(debugger.ProgramScope)},
		{"info items", "threads", "", "Show the launch, and where each work-item of the group is", false, (*console).items},
		{"info breakpoints", "watchpoints", "", "List breakpoints and watchpoints", false, (*console).breakpoints},
		{"info kernels", "", "", "List the kernels built so far", false, (*console).kernels},
		{"detach", "", "", "Let the program run to its end without stopping", false, (*console).detach},
		{"kill", "k", "", "End the program", false, (*console).kill},
		{"quit", "q exit", "", "End the program and leave; one that was attached to runs on", false, (*console).leave},
		{"help", "h", "[COMMAND]", "List the commands", false, (*console).help},
	}
}

// firstWord cuts a name off text, so that "p/x" and "p*q" need no space.
func firstWord(text string) (word, rest string) {
	rest = strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsLetter(r) || r == '_' })
	return text[:len(text)-len(rest)], strings.TrimSpace(rest)
}

func lookUp(line string) (cmd command, rest string, err error) {
	word, rest := firstWord(line)
	family := ""
	if word == "i" || word == "inf" || word == "info" {
		family = "info "
		word, rest = firstWord(rest)
	}
	var names []string
	for _, candidate := range commands() {
		name, inFamily := strings.CutPrefix(candidate.name, family)
		switch {
		case !inFamily || strings.Contains(name, " "):
		case name == word || slices.Contains(strings.Fields(candidate.short), word):
			return candidate, rest, nil
		case strings.HasPrefix(name, word) && family+word != "":
			cmd, names = candidate, append(names, candidate.name)
		}
	}
	switch len(names) {
	case 0:
		return cmd, "", fmt.Errorf(`there is no command %q; "help" lists them`, family+word)
	case 1:
		return cmd, rest, nil
	}
	return cmd, "", fmt.Errorf("%q could be: %s", strings.TrimSpace(family+word), strings.Join(names, ", "))
}

// execute runs a line, and returns what an empty line is to run next.
func (c *console) execute(line string) (again string, err error) {
	if line == "" || line[0] == '#' {
		return "", nil
	}
	cmd, arguments, err := lookUp(line)
	if err != nil {
		return "", err
	}
	needs := cmd.arguments != "" && !strings.HasPrefix(strings.TrimPrefix(cmd.arguments, "[/x] "), "[")
	if needs && arguments == "" || cmd.arguments == "" && arguments != "" {
		return "", fmt.Errorf("usage: %s", cmd.usage())
	}
	if cmd.repeats {
		again = cmd.name
	}
	return again, cmd.run(c, arguments)
}

func (cmd command) usage() string { return strings.TrimSpace(cmd.name + " " + cmd.arguments) }

func (c *console) help(name string) error {
	chosen := commands()
	if name != "" {
		cmd, _, err := lookUp(name)
		if err != nil {
			return err
		}
		chosen = []command{cmd}
	}
	for _, cmd := range chosen {
		c.answer("%-25s %s", cmd.usage(), cmd.help)
	}
	if name == "" {
		c.answer("\nA command may be cut short, as in gdb.\nExpressions are OpenCL C, such as \"get_global_id(0) == 7 && isnan(v.x)\".")
	}
	return nil
}

// number reads a count, or gives otherwise for none.
func number(text string, otherwise int) (int, error) {
	if text == "" {
		return otherwise, nil
	}
	n, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return 0, fmt.Errorf("%q is not a number from 0 up", text)
	}
	return int(n), nil
}

func (c *console) run(string) error {
	if c.Program != nil {
		if err := c.launch(); err != nil {
			return err
		}
	}
	return c.resume(wire.Continue)
}

func (c *console) start(string) error {
	if c.Program != nil {
		if err := c.launch(); err != nil {
			return err
		}
	}
	return c.interrupt("")
}

func (c *console) interrupt(string) error {
	if _, err := c.session.Stop(); err == nil {
		return errors.New("a kernel is stopped already")
	}
	c.session.Interrupt()
	return c.resume(wire.Continue)
}

// step repeats a step until something else stops the work-item.
func (c *console) step(mode wire.Mode, count string) error {
	n, err := number(count, 1)
	for ; err == nil && n > 0; n-- {
		err = c.resume(mode)
		if stop, gone := c.session.Stop(); gone != nil || stop.Reason != wire.Stepped && (mode != wire.Continue || len(stop.Hit) == 0) {
			break
		}
	}
	if errors.Is(err, debugger.ErrNoProgram) && !c.started {
		return fmt.Errorf(`%w; "run" starts it`, err)
	}
	return err
}

// finish leaves the chosen frame, and so first those that it called.
func (c *console) finish(string) error { return c.step(wire.Finish, strconv.Itoa(c.frame+1)) }

func (c *console) kill(string) error {
	switch {
	case !c.session.HasProgram():
		return debugger.ErrNoProgram
	case c.session.Attached():
		return errors.New(`the debugger did not start this program; "quit" lets it run on`)
	}
	c.session.Close()
	c.news("The program is killed.")
	return nil
}

func (c *console) leave(string) error {
	c.quit = true
	return nil
}
