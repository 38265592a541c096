package terminal

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"vitro/internal/debug/expr"
	"vitro/internal/debug/wire"
	"vitro/internal/debugger"
)

func (c *console) frames() ([]*debugger.Frame, error) {
	stop, err := c.session.Stop()
	if err != nil {
		return nil, err
	}
	return stop.Frames(c.item)
}

// current returns the chosen frame of the chosen work-item.
func (c *console) current() (*debugger.Frame, error) {
	frames, err := c.frames()
	if err != nil {
		return nil, err
	}
	c.frame = min(c.frame, len(frames)-1)
	return frames[c.frame], nil
}

// cutStyle takes a leading "/x" off an expression.
func cutStyle(arguments string) (style expr.Style, text string, err error) {
	after, ok := strings.CutPrefix(arguments, "/")
	if !ok {
		return style, arguments, nil
	}
	letter, text := firstWord(after)
	if len(letter) != 1 || !strings.ContainsAny(letter, expr.Radixes) {
		return style, "", fmt.Errorf("/%s is not a format; the letters are %s", letter, expr.Radixes)
	}
	return expr.Style{Radix: letter[0]}, text, nil
}

func (c *console) print(arguments string) error {
	style, text, err := cutStyle(arguments)
	if err != nil {
		return err
	}
	f, err := c.current()
	if err != nil {
		return err
	}
	v, err := f.Evaluate(text)
	if err != nil {
		return err
	}
	if strings.Contains(text, "@") { // the user has said how many
		style.Limit = wire.MaxAccess
	}
	value, err := f.Format(v, style)
	if err == nil {
		c.answer("%s = %s", text, value)
	}
	return err
}

func (c *console) set(arguments string) error {
	word, rest := firstWord(arguments)
	if word == "var" || word == "variable" {
		arguments = rest
	}
	e, err := expr.Parse(arguments)
	if err == nil && !e.Assigns() {
		err = errors.New("usage: set var X = EXPR")
	}
	if err != nil {
		return err
	}
	f, err := c.current()
	if err == nil {
		_, err = f.Evaluate(arguments)
	}
	return err
}

func (c *console) whatis(text string) error { return c.showType(text, false) }
func (c *console) ptype(text string) error  { return c.showType(text, true) }

func (c *console) showType(text string, inFull bool) error {
	f, err := c.current()
	if err != nil {
		return err
	}
	t, err := f.TypeOf(text)
	switch {
	case err != nil:
	case inFull:
		c.answer("type = %s", expr.Definition(t))
	default:
		c.answer("type = %s", expr.TypeName(t))
	}
	return err
}

// display is an expression to show at every stop.
type display struct {
	id    int
	text  string
	style expr.Style
}

func (c *console) display(arguments string) error {
	if arguments == "" {
		c.showDisplays(c.displays)
		return nil
	}
	style, text, err := cutStyle(arguments)
	if err == nil {
		_, err = expr.Parse(text)
	}
	if err != nil {
		return err
	}
	c.lastDisplay++
	c.displays = append(c.displays, display{c.lastDisplay, text, style})
	c.showDisplays(c.displays[len(c.displays)-1:])
	return nil
}

// showDisplays passes over those whose variables are out of scope.
func (c *console) showDisplays(displays []display) {
	for _, d := range displays {
		if f, err := c.current(); err == nil {
			if _, err := f.TypeOf(d.text); err == nil {
				c.answer("%d: %s = %s", d.id, d.text, f.Show(d.text, d.style))
			}
		}
	}
}

func (c *console) undisplay(numbers string) error {
	if numbers == "" {
		c.displays = nil
	}
	for word := range strings.FieldsSeq(numbers) {
		i := slices.IndexFunc(c.displays, func(d display) bool { return strconv.Itoa(d.id) == word })
		if i < 0 {
			return fmt.Errorf("there is no display %s", word)
		}
		c.displays = slices.Delete(c.displays, i, i+1)
	}
	return nil
}

func (c *console) variables(class debugger.Class) error {
	f, err := c.current()
	if err == nil && !c.showVariables(f, class, "") {
		c.answer("There are none.")
	}
	return err
}

func (c *console) showVariables(f *debugger.Frame, class debugger.Class, indent string) (some bool) {
	for _, v := range f.Variables {
		if v.Class != class {
			continue
		}
		name := v.Name
		if some = true; v.Hidden {
			name += " (hidden)"
		}
		c.answer("%s%s = %s", indent, name, f.Describe(v.Value, expr.Style{}))
	}
	return some
}

func (c *console) backtrace(option string) error {
	frames, err := c.frames()
	if option != "" && option != "full" {
		return errors.New("usage: backtrace [full]")
	}
	for i, f := range frames {
		if c.showFrame(i, f); option != "" {
			c.showVariables(f, debugger.InBlock, "        ")
		}
	}
	return err
}

func (c *console) showFrame(depth int, f *debugger.Frame) {
	const brief = 4
	var arguments []string
	for _, v := range f.Variables {
		if v.Class == debugger.Argument {
			arguments = append(arguments, v.Name+"="+f.Describe(v.Value, expr.Style{Limit: brief, Bare: true}))
		}
	}
	place := f.Place
	place.Function += " (" + strings.Join(arguments, ", ") + ")"
	c.answer("#%-2d %v", depth, place)
}

func (c *console) chooseFrame(depth string) error {
	n, err := number(depth, c.frame)
	if err != nil {
		return err
	}
	frames, err := c.frames()
	switch {
	case err != nil:
		return err
	case n >= len(frames):
		return fmt.Errorf("the outermost frame is number %d", len(frames)-1)
	}
	c.frame = n
	c.showFrame(n, frames[n])
	c.showLine(c.answer, frames[n].Place)
	return nil
}

func (c *console) up(count string) error {
	n, err := number(count, 1)
	if err != nil {
		return err
	}
	return c.chooseFrame(strconv.Itoa(c.frame + n))
}

func (c *console) down(count string) error {
	n, err := number(count, 1)
	if _, gone := c.session.Stop(); gone != nil {
		return gone
	} else if err == nil && n > c.frame {
		err = errors.New("the innermost frame is number 0")
	}
	if err != nil {
		return err
	}
	return c.chooseFrame(strconv.Itoa(c.frame - n))
}

func (c *console) kernels(string) error {
	names := c.session.Kernels()
	if len(names) == 0 {
		names = []string{"There are none yet."}
	}
	c.answer("%s", strings.Join(names, "\n"))
	return nil
}
