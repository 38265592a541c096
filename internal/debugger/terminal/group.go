package terminal

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"vitro/internal/debug/expr"
	"vitro/internal/debug/wire"
	"vitro/internal/debugger"
)

func (c *console) chooseItem(id string) error {
	stop, err := c.session.Stop()
	if err != nil {
		return err
	}
	if id != "" {
		item, err := itemAt(stop, id)
		if err == nil && item != stop.Item {
			err = c.gather(item)
		}
		if err != nil {
			return err
		}
		c.item, c.frame = item, 0
	}
	items, err := stop.WorkItems()
	if err != nil {
		return err
	}
	it := items[c.item]
	c.shown.item, c.shown.function = c.item, it.Place.Function
	c.news("Now %s, %v", stop.NameOf(c.item), it)
	if it.State == wire.Paused || it.State == wire.Waiting {
		c.showLine(c.news, it.Place)
	}
	return nil
}

// itemAt reads a local id.
func itemAt(stop *debugger.Stop, id string) (item int, err error) {
	parts := strings.Split(strings.Trim(id, "()"), ",")
	if len(parts) > len(stop.LocalSize) {
		return 0, errors.New("usage: item X[,Y[,Z]]")
	}
	for dim, part := range slices.Backward(parts) {
		n, err := number(strings.TrimSpace(part), 0)
		if err != nil {
			return 0, err
		}
		if uint64(n) >= stop.LocalSize[dim] {
			return 0, fmt.Errorf("there is no local id %s in a group of size %s", id, stop.Coordinates(stop.LocalSize))
		}
		item = item*int(stop.LocalSize[dim]) + n
	}
	return item, nil
}

func (c *console) items(string) error {
	stop, err := c.session.Stop()
	if err != nil {
		return err
	}
	items, err := stop.WorkItems()
	if err != nil {
		return err
	}
	c.answer("Kernel %s, global size %s, group %s of %s, local size %s", stop.KernelName(),
		stop.Coordinates(stop.GlobalSize), stop.Coordinates(stop.Group), stop.Coordinates(stop.NumGroups), stop.Coordinates(stop.LocalSize))
	texts := make([]string, len(items))
	for i, it := range items {
		texts[i] = it.String()
	}
	c.showRuns(stop, texts)
	return nil
}

// across computes an expression in each work-item, in its call that is as far from the kernel as the chosen frame.
func (c *console) across(arguments string) error {
	style, text, err := cutStyle(arguments)
	if err != nil {
		return err
	}
	own, err := c.frames()
	if err != nil {
		return err
	}
	if _, err := own[c.frame].TypeOf(text); err != nil {
		return err
	}
	if err := c.gather(); err != nil {
		return err
	}
	stop, err := c.session.Stop()
	if err != nil {
		return err
	}
	items, err := stop.WorkItems()
	texts := make([]string, len(items))
	for i, it := range items {
		texts[i] = valueIn(stop, i, len(own)-c.frame, text, style)
		if it.State != items[c.item].State || it.Place.Line != items[c.item].Place.Line {
			texts[i] += fmt.Sprintf(" (%v)", it)
		}
	}
	c.answer("%s in group %s:", text, stop.Coordinates(stop.Group))
	c.showRuns(stop, texts)
	return err
}

func valueIn(stop *debugger.Stop, item, depth int, text string, style expr.Style) string {
	frames, err := stop.Frames(item)
	if err != nil {
		return "<" + err.Error() + ">"
	}
	return frames[max(len(frames)-depth, 0)].Show(text, style)
}

// showRuns writes a text for each work-item, and one line for neighbours that have the same.
func (c *console) showRuns(stop *debugger.Stop, texts []string) {
	for first, last := 0, 0; first < len(texts); first = last + 1 {
		for last = first; last+1 < len(texts) && texts[last+1] == texts[first]; {
			last++
		}
		mark, which := " ", "item "+stop.Coordinates(stop.LocalID(first))
		if first <= c.item && c.item <= last {
			mark = "*"
		}
		if last > first {
			which = fmt.Sprintf("items %s to %s", stop.Coordinates(stop.LocalID(first)), stop.Coordinates(stop.LocalID(last)))
		}
		c.answer("%s %s: %s", mark, which, texts[first])
	}
}
