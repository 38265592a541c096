// Package progress tells a user who waits at a terminal how far a long build or run has come.
//
// The terminal is the program's too. So progress comes in whole lines, ever more seldom, and
// never moves the cursor over anything that the program has written.
package progress

import (
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"vitro/internal/report"
	"vitro/internal/settings"
)

// The wait for a line doubles from the first to the longest.
const (
	firstWait   = 5 * time.Second
	longestWait = time.Minute
)

// Wanted reports whether standard error is a terminal whose user has not turned progress off.
func Wanted() bool {
	_, err := unix.IoctlGetTermios(unix.Stderr, unix.TCGETS)
	return err == nil && os.Getenv("TERM") != "dumb" && settings.Progress.Get() != "0"
}

// Show now and then writes what state returns, unless that is empty or progress is not Wanted.
// It calls state on a goroutine, which has ended when stop returns.
func Show(state func() string) (stop func()) {
	if !Wanted() {
		return func() {}
	}
	start, ended := time.Now(), make(chan struct{})
	go func() {
		for wait := firstWait; ; wait = min(2*wait, longestWait) {
			select {
			case ended <- struct{}{}:
				return
			case <-time.After(wait):
			}
			if text := state(); text != "" && isFree() {
				writeLine(fmt.Sprintf("vitro: after %v: %s", time.Since(start).Round(time.Second), text))
			}
		}
	}()
	return func() { <-ended }
}

// isFree reports whether a line would disturb nobody: the job is in the foreground, and no
// program has the terminal in a mode for editing, paging or a password.
func isFree() bool {
	const ordinary = unix.ICANON | unix.ECHO
	modes, modesErr := unix.IoctlGetTermios(unix.Stderr, unix.TCGETS)
	foreground, groupErr := unix.IoctlGetUint32(unix.Stderr, unix.TIOCGPGRP)
	return modesErr == nil && groupErr == nil && modes.Lflag&ordinary == ordinary && int(foreground) == unix.Getpgrp()
}

// writeLine starts on a row of its own. A row's width of blanks wraps only if the program has left
// the cursor within a row, and the return then goes to the start of an empty one either way.
func writeLine(text string) {
	fresh := ""
	if size, err := unix.IoctlGetWinsize(unix.Stderr, unix.TIOCGWINSZ); err == nil && size.Col > 0 {
		fresh = strings.Repeat(" ", int(size.Col)) + "\r"
	}
	fmt.Fprint(os.Stderr, fresh)
	page := report.NewPage(os.Stderr)
	page.Line(report.Faint, text)
	_ = page.Flush() // progress is not worth an error
}
