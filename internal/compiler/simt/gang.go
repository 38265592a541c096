package simt

import "iter"

// Gang is the block of work-items that run together: Columns by Rows registers
// of Lanes work-items each. The lanes of a register are consecutive in x.
// Several rows let work-items that differ only in y share their loads.
type Gang struct {
	Lanes, Columns, Rows int

	// Flat gangs run through the group in its linear order, across the ends of
	// its rows. They have one row.
	Flat bool
}

// Width returns the number of work-items.
func (g Gang) Width() int { return g.Lanes * g.parts() }

// Tile returns the extent of the gang in each dimension.
func (g Gang) Tile() [3]int { return [3]int{g.Lanes * g.Columns, g.Rows, 1} }

// parts returns the number of registers. They are numbered row by row.
func (g Gang) parts() int { return g.Columns * g.Rows }

// place returns a register's column and row.
func (g Gang) place(part int) [2]int { return [2]int{part % g.Columns, part / g.Columns} }

// axes returns those along which there is more than one register.
func (g Gang) axes() (a axes) {
	if g.Columns > 1 {
		a |= axisX
	}
	if g.Rows > 1 {
		a |= axisY
	}
	return a
}

// leader returns the first register that has the same piece as part, of a
// value that differs along the given axes.
func (g Gang) leader(part int, across axes) (leader int) {
	place := g.place(part)
	if across&axisX != 0 {
		leader = place[0]
	}
	if across&axisY != 0 {
		leader += place[1] * g.Columns
	}
	return leader
}

// leaders yields one register for each distinct piece of such a value.
func (g Gang) leaders(across axes) iter.Seq[int] {
	return func(yield func(int) bool) {
		for part := range g.parts() {
			if g.leader(part, across) == part && !yield(part) {
				return
			}
		}
	}
}

// pieces returns how many distinct pieces such a value has.
func (g Gang) pieces(across axes) (n int) {
	for range g.leaders(across) {
		n++
	}
	return n
}
