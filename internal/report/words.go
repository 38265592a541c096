package report

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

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

// Count writes a number in full.
func Count(n uint64) string { return strconv.FormatUint(n, 10) }

// Join writes some numbers, such as the sizes of a launch, with a mark between them.
func Join(numbers []uint64, between string) string {
	words := make([]string, len(numbers))
	for i, n := range numbers {
		words[i] = Count(n)
	}
	return strings.Join(words, between)
}

// Launches writes a number of launches.
func Launches(n uint64) string {
	if n == 1 {
		return "1 launch"
	}
	return Count(n) + " launches"
}

// Shorten cuts text that has more than so many characters.
func Shorten(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return text
}

// Printable returns text with Go's escapes in place of whatever could steer a terminal or forge a
// line: control and format characters, and bytes that are not UTF-8.
func Printable(text string) string {
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		piece := text[:size]
		if !strconv.IsGraphic(r) || r == utf8.RuneError && size == 1 {
			piece = strings.Trim(strconv.Quote(piece), `"`)
		}
		out.WriteString(piece)
		text = text[size:]
	}
	return out.String()
}
