package report

import (
	"fmt"
	"strconv"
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

// Scaled writes an amount to three digits, in the first unit in which it needs no more. Each unit
// is a thousand of the one before, and the first is indivisible.
func Scaled(amount float64, units ...string) string {
	unit := 0
	for ; amount >= 999.5 && unit < len(units)-1; unit++ {
		amount /= 1000
	}
	decimals := 0
	switch {
	case unit == 0:
	case amount < 9.995:
		decimals = 2
	case amount < 99.95:
		decimals = 1
	}
	return fmt.Sprintf("%.*f %s", decimals, amount, units[unit])
}

// Duration writes a time to three digits.
func Duration(d time.Duration) string { return Scaled(float64(d), "ns", "µs", "ms", "s") }

// Rate writes an amount in a second to three digits, in a unit such as "B/s".
func Rate(perSecond float64, unit string) string {
	return Scaled(perSecond, unit, "k"+unit, "M"+unit, "G"+unit, "T"+unit, "P"+unit)
}

// ByteCount writes a size to three digits.
func ByteCount(n uint64) string { return Scaled(float64(n), "B", "kB", "MB", "GB", "TB") }

func count(n uint64) string { return strconv.FormatUint(n, 10) }
