package report

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestAFileThatCannotBeMadeLosesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.Mkdir("1", 0o700); err != nil {
		t.Fatal(err)
	}
	var spare strings.Builder
	files := Files[*bufio.Writer]{Pattern: "%p/log", Start: bufio.NewWriter, Spare: &spare}
	for _, pid := range []int{1, 2, 1} {
		fmt.Fprint(files.For(Process{PID: pid}), pid)
	}
	whole, err := files.Close((*bufio.Writer).Flush)
	text, _ := os.ReadFile("1/log")
	if !slices.Equal(whole, []string{"1/log"}) || !errors.Is(err, os.ErrNotExist) || string(text) != "11" || spare.String() != "2" {
		t.Errorf("%q are whole, with %v; the file has %q and the spare %q", whole, err, text, &spare)
	}
}

func TestOverwrites(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.WriteFile("old", nil, 0o600), os.Symlink("old", "link"), os.Symlink(".", "here"), os.Mkdir("sub", 0o700)); err != nil {
		t.Fatal(err)
	}
	for paths, want := range map[[2]string]bool{
		{"old", "link"}: true, {"new", "here/new"}: true, {"new", "sub/new"}: false, {"new", "old"}: false,
		{"/dev/null", "/dev/null"}: false, {"-", "-"}: false, {"", ""}: false,
	} {
		if got := Overwrites(paths[0], paths[1]); got != want {
			t.Errorf("%q: got %v", paths, got)
		}
	}
}
