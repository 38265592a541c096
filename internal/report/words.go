package report

import (
	"fmt"
	"time"
)

// CountedTimes is what a view says of the times in a counted profile.
const CountedTimes = "Times are from a counted run, which is slower than a plain one."

// Plural writes a number of things.
func Plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// Duration writes a time to three digits.
func Duration(d time.Duration) string { return duration(d) }

// ByteCount writes a size to three digits.
func ByteCount(n uint64) string { return byteCount(n) }

// Scaled writes an amount to three digits, in the first unit that needs no more.
func Scaled(amount float64, units ...string) string { return scaled(amount, units...) }

// Describe names the program and its options.
func (p Program) Describe() string { return p.describe() }

// Describe gives the sizes of the launches.
func (s Shape) Describe() string { return s.describe() }
