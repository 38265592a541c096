package terminal

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"vitro/internal/debugger"
)

// cutCondition splits "TEXT if CONDITION".
func cutCondition(arguments string) (text, condition string, err error) {
	padded := " " + strings.ReplaceAll(arguments, "\t", " ") + " "
	text, condition, found := strings.Cut(strings.Replace(padded, " if(", " if (", 1), " if ")
	if condition = strings.TrimSpace(condition); found && condition == "" {
		return "", "", errors.New(`a condition must follow "if"`)
	}
	return strings.TrimSpace(text), condition, nil
}

func (c *console) addBreak(arguments string) error { return c.add(&debugger.Breakpoint{}, arguments) }

func (c *console) addTemporary(arguments string) error {
	return c.add(&debugger.Breakpoint{Temporary: true}, arguments)
}

func (c *console) add(b *debugger.Breakpoint, arguments string) (err error) {
	var place string
	if place, b.Condition, err = cutCondition(arguments); err != nil {
		return err
	}
	if b.Location, err = c.locate(place); err != nil {
		return err
	}
	if err := c.session.Add(b); err != nil {
		return err
	}
	if b.Place == nil {
		c.news("%s (%v) is pending until the program builds that code.", title(b), b.Location)
	} else {
		c.Placed(b)
	}
	return nil
}

// locate completes a place from that of the chosen frame.
func (c *console) locate(text string) (l debugger.Location, err error) {
	f, noFrame := c.current()
	if text == "" && noFrame == nil {
		text = strconv.Itoa(f.Place.Line)
	}
	if l, err = debugger.ParseLocation(text); err == nil && l.Name == "" && noFrame == nil {
		l.File = f.Place.File
	}
	return l, err
}

func title(b *debugger.Breakpoint) string {
	switch {
	case b.Watched != "":
		return fmt.Sprint("Watchpoint ", b.ID)
	case b.Temporary:
		return fmt.Sprint("Temporary breakpoint ", b.ID)
	}
	return fmt.Sprint("Breakpoint ", b.ID)
}

func (c *console) addWatch(arguments string) error {
	f, err := c.current()
	if err != nil {
		return err
	}
	b := &debugger.Breakpoint{}
	if b.Watched, b.Condition, err = cutCondition(arguments); err != nil {
		return err
	}
	if err := c.session.Watch(f, b); err != nil {
		return err
	}
	c.news("%s: %s", title(b), b.Watched)
	return nil
}

// chosen returns the breakpoints of those numbers, or all for none.
func (c *console) chosen(numbers string) (chosen []*debugger.Breakpoint, err error) {
	all := c.session.Breakpoints()
	if numbers == "" {
		return all, nil
	}
	for word := range strings.FieldsSeq(numbers) {
		i := slices.IndexFunc(all, func(b *debugger.Breakpoint) bool { return strconv.Itoa(b.ID) == word })
		if i < 0 {
			return nil, fmt.Errorf("there is no breakpoint %s", word)
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}

// leading reads the number with which some arguments start.
func (c *console) leading(arguments string) (b *debugger.Breakpoint, rest string, err error) {
	word := strings.Fields(arguments)[0]
	chosen, err := c.chosen(word)
	if err != nil {
		return nil, "", err
	}
	return chosen[0], strings.TrimSpace(arguments[len(word):]), nil
}

func (c *console) condition(arguments string) error {
	b, condition, err := c.leading(arguments)
	if err != nil {
		return err
	}
	condition, b.Condition = b.Condition, condition
	if err = c.session.Update(b); err != nil {
		b.Condition = condition
		_ = c.session.Update(b) // as it was, with any problem that it had
	}
	return err
}

func (c *console) ignore(arguments string) error {
	b, count, err := c.leading(arguments)
	if err != nil {
		return err
	}
	n, err := number(count, 0)
	if err == nil {
		b.Ignore = n
	}
	return err
}

func (c *console) delete(numbers string) error {
	chosen, err := c.chosen(numbers)
	c.session.Delete(chosen...)
	return err
}

func (c *console) disable(numbers string) error { return c.setDisabled(numbers, true) }
func (c *console) enable(numbers string) error  { return c.setDisabled(numbers, false) }

func (c *console) setDisabled(numbers string, disabled bool) error {
	chosen, err := c.chosen(numbers)
	for _, b := range chosen {
		b.Disabled = disabled
		err = errors.Join(err, c.session.Update(b))
	}
	return err
}

func (c *console) breakpoints(string) error {
	all := c.session.Breakpoints()
	if len(all) == 0 {
		c.answer("There are no breakpoints.")
	}
	for _, b := range all {
		text := fmt.Sprintf("%v, pending", b.Location)
		if b.Watched != "" {
			text = b.Watched
		} else if b.Place != nil {
			text = b.Place.String()
		}
		if b.Condition != "" {
			text += ", if " + b.Condition
		}
		if b.Disabled {
			text += ", disabled"
		}
		if b.Ignore > 0 {
			text += fmt.Sprintf(", %d hits to ignore", b.Ignore)
		}
		c.answer("%s: %s; hits: %d", title(b), text, b.Hits)
	}
	return nil
}
