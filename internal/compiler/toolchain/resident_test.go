package toolchain

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"vitro/internal/must"
)

// keptResident returns a copy of c that stays loaded.
func keptResident(t *testing.T, c *Clang) *Clang {
	library := filepath.Join(t.TempDir(), "a b:c.so")
	if out, err := exec.Command("cc", "-shared", "-fPIC", "-o", library, "resident/server/server.c").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	kept := find(t, c.Path)
	kept.KeepResident(library)
	t.Cleanup(func() { awaitNoChild(t) })
	return kept
}

func children(t *testing.T) (pids []int) {
	statuses, err := filepath.Glob("/proc/[0-9]*/status")
	must.Do(t, err)
	for _, path := range statuses {
		if status, _ := os.ReadFile(path); strings.Contains(string(status), fmt.Sprintf("\nPPid:\t%d\n", os.Getpid())) {
			pid, err := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			must.Do(t, err)
			pids = append(pids, pid)
		}
	}
	return pids
}

func awaitNoChild(t *testing.T) {
	for deadline := time.Now().Add(time.Minute); len(children(t)) > 0; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("an idle clang does not end")
		}
	}
}

func TestResidentClangGivesTheSameResults(t *testing.T) {
	quoted := source(`constant char s[] = S; kernel void k(global int *p) { *p = s[*p] + C; }`)
	quoted.Flags = []string{"-DS=\"a \\\"\\\\\t'é @x\"", "-DC='\\''", "-DUNUSED=a\nb"}
	empty := source("kernel void k(void) {}")
	empty.IncludeDirs = []string{""}
	crowded := source(`#include "299.h"`)
	for i := range 300 { // more than one request can carry
		crowded.Headers = append(crowded.Headers, Header{Name: strconv.Itoa(i) + ".h", Text: "kernel void k(void) {}"})
	}
	sources := []Source{quoted, empty, crowded, source("wrong"), source(`#include "here.h"`)}
	eachClang(t, func(t *testing.T, c *Clang) {
		kept := keptResident(t, c)
		for i, src := range sources {
			t.Chdir(filepath.Dir(writeFile(t, t.TempDir()+"/here.h", fmt.Sprintf("kernel void k%d(void) {}", i))))
			want, wantErr := c.Frontend(src)
			got, err := kept.Frontend(src)
			if !reflect.DeepEqual(got, want) || fmt.Sprint(err) != fmt.Sprint(wantErr) || (err != nil) != (src.Text == "wrong") {
				t.Errorf("%s: got %v, %v; want %v, %v", src.Text, got, err, want, wantErr)
			}
		}
	})
}

func TestResidentClangOutlivesFailures(t *testing.T) {
	c := keptResident(t, find(t, ""))
	build := func() {
		if out, err := c.Frontend(source("kernel void k(void) {}")); err != nil || !strings.Contains(out.LLVM, "spir_kernel") {
			t.Errorf("got %q, %v", out.LLVM, err)
		}
	}
	if _, err := c.Frontend(source("#pragma clang __debug crash")); err == nil {
		t.Error("a crash is no error")
	}
	build()
	for _, pid := range children(t) {
		must.Do(t, syscall.Kill(pid, syscall.SIGKILL))
	}
	var builds sync.WaitGroup
	for range 4 {
		builds.Go(build)
	}
	builds.Wait()
	c.TimeLimit = time.Nanosecond
	if _, err := c.Frontend(source("")); err == nil || !strings.Contains(err.Error(), "time limit") {
		t.Errorf("got %v", err)
	}
}

func TestResidentClangIsLoadedOnce(t *testing.T) {
	c, servers := keptResident(t, find(t, "")), map[int]bool{}
	const runs = 10
	for range runs {
		_, err := c.Frontend(source(""))
		must.Do(t, err)
		for _, pid := range children(t) {
			servers[pid] = true
		}
	}
	if starts := len(servers); starts == 0 || starts == runs { // a stalled machine may let it expire now and then
		t.Errorf("%d starts for %d runs", starts, runs)
	}
}
