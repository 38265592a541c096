package toolchain

import (
	"bytes"
	"debug/elf"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"vitro/internal/must"
)

func find(t *testing.T, path string) *Clang {
	t.Helper()
	c, err := Find(path)
	must.Do(t, err)
	return c
}

func eachClang(t *testing.T, test func(t *testing.T, c *Clang)) {
	find(t, "")
	for _, c := range Installed() {
		t.Run(c.Version(), func(t *testing.T) { test(t, c) })
	}
}

func writeFile(t *testing.T, path, text string) string {
	must.Do(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must.Do(t, os.WriteFile(path, []byte(text), 0o700))
	return path
}

func script(t *testing.T, commands string) *Clang {
	return find(t, writeFile(t, filepath.Join(t.TempDir(), "wrapper"), "#!/bin/sh\n"+commands))
}

func source(text string) Source { return Source{Name: "k.cl", Text: text, Standard: 120} }

func TestMissingClangNamesThePackage(t *testing.T) {
	prefix := t.TempDir()
	writeFile(t, prefix+"/lib/clang/15.0.6/include/opencl-c.h", "")
	for _, path := range []string{prefix + "/nothing", writeFile(t, prefix+"/bin/clang", ""), script(t, "echo /clang/14").Path} {
		_, err := Open(path).Frontend(source(""))
		if !errors.Is(err, ErrMissing) || !strings.Contains(err.Error(), "apt install clang-") {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestIDFollowsTheProgram(t *testing.T) {
	c := script(t, "")
	if again := find(t, c.Path); again.ID() != c.ID() || find(t, writeFile(t, c.Path, "upgraded")).ID() == c.ID() {
		t.Error("the ID must change with the program, and only then")
	}
}

func TestMacrosDescribeTheDevice(t *testing.T) {
	const text = `
#if __OPENCL_VERSION__ != 300 || __OPENCL_C_VERSION__ != STANDARD || !defined cl_khr_fp64 || !defined cl_khr_subgroup_shuffle
#error missing
#endif
#if defined __SPIR__ || defined __IMAGE_SUPPORT__ || defined cl_khr_fp16 || defined cl_khr_subgroup_ballot || defined cl_intel_subgroups
#error claimed
#endif
#if STANDARD == 300 && (!defined __opencl_c_atomic_scope_device || defined __opencl_c_atomic_order_seq_cst || defined __opencl_c_images)
#error features
#endif
kernel void k(global double *p) { *p = sqrt(*p); }`
	eachClang(t, func(t *testing.T, c *Clang) {
		for standard, macro := range map[int]string{120: "120", 200: "200", 300: "300"} {
			out, err := c.Frontend(Source{
				Name: "k.cl", Text: text, Standard: standard, Flags: []string{"-DSTANDARD=" + macro},
				Extensions: []string{"cl_khr_fp64", "__opencl_c_fp64", "cl_khr_subgroup_shuffle", "__opencl_c_atomic_scope_device"},
			})
			if err != nil || out.Log != "" {
				t.Errorf("%d: %v %s", standard, err, out.Log)
			}
		}
	})
}

func TestIncludes(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "hidden.h", "#error an embedded header comes first")
	writeFile(t, "near.h", "")
	odd := writeFile(t, "a dir/$odd #1.h", "")
	src := source("#include \"sub/é.h\"\n#include <$odd #1.h>\n#include \"near.h\"\n")
	src.IncludeDirs = []string{"a dir"}
	src.Headers = []Header{{"sub/é.h", "#include \"../hidden.h\"\n#warning here"}, {"hidden.h", ""}, {"hidden.h", "#error second"}}
	eachClang(t, func(t *testing.T, c *Clang) {
		out, err := c.Frontend(src)
		must.Do(t, err)
		if !slices.Equal(out.Included, []string{odd, "near.h"}) || !strings.Contains(out.Log, "\nsub/é.h:2:2: warning: here") {
			t.Errorf("included %q, log:\n%s", out.Included, out.Log)
		}
	})
}

func TestDiagnosticsHaveTheUsersLine(t *testing.T) {
	src := source("\ufeff\r\nint f(void) { return missing; }")
	src.Name = `my "odd"\??/name.cl`
	eachClang(t, func(t *testing.T, c *Clang) {
		_, err := c.Frontend(src)
		if rejected, ok := errors.AsType[*RejectedError](err); !ok || !strings.HasPrefix(rejected.Log, src.Name+":2:22: error:") {
			t.Errorf("got %v", err)
		}
	})
}

func TestLooseConversionsOnlyWarn(t *testing.T) {
	eachClang(t, func(t *testing.T, c *Clang) {
		src := source("global float *f(global int *p) { long address = p; return p; }")
		out, err := c.Frontend(src)
		must.Do(t, err)
		src.Flags = []string{"-Werror"}
		if _, err := c.Frontend(src); err == nil || strings.Count(out.Log, "warning:") != 2 {
			t.Errorf("got %q, and with -Werror %v", out.Log, err)
		}
	})
}

const loop = `define void @f(ptr noalias %p) "target-cpu"="skylake" {
entry:
  %dead = alloca i32
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %q = getelementptr float, ptr %p, i64 %i
  %x = load float, ptr %q
  %square = fmul float %x, %x
  %y = fadd float %square, %x
  store float %y, ptr %q
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 1024
  br i1 %more, label %loop, label %exit
exit:
  ret void
}`

func TestBackend(t *testing.T) {
	eachClang(t, func(t *testing.T, c *Clang) {
		assembly, err := c.Backend(loop, Target{Triple: X86, Optimize: true, Level: 3, Assembly: true})
		must.Do(t, err)
		if bytes.Count(assembly, []byte("vmulss")) != 1 || bytes.Contains(assembly, []byte("vmulps")) {
			t.Errorf("the loop was fused, unrolled or vectorized:\n%s", assembly)
		}
		object, err := c.Backend(loop, Target{Triple: X86})
		must.Do(t, err)
		if file, err := elf.NewFile(bytes.NewReader(object)); err != nil || file.Type != elf.ET_REL {
			t.Errorf("not an object: %v", err)
		}
	})
}

func TestFailingProcesses(t *testing.T) {
	for commands, want := range map[string]string{
		"exec sleep 60": "time limit", "kill -SEGV $$": "segmentation fault", "exit 3": "status 3",
		"echo LLVM ERROR: out of memory >&2; exit 1": "limit is 8192 MiB",
	} {
		c := script(t, commands)
		if want == "time limit" {
			c.TimeLimit = time.Millisecond
		}
		if _, err := c.Backend("", Target{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", commands, err, want)
		}
	}
}

func TestLibraryPathOnlyIfNeeded(t *testing.T) {
	t.Setenv("LD_LIBRARY_PATH", "/modules/lib")
	t.Setenv("LD_PRELOAD", "/nothing.so")
	const show = `echo "[$LD_LIBRARY_PATH$LD_PRELOAD]"`
	const need = `test -n "$LD_LIBRARY_PATH" || { echo error while loading shared libraries >&2; exit 127; }; `
	for commands, want := range map[string]string{show: "[]\n", need + show: "[/modules/lib]\n"} {
		if out, err := script(t, commands).Backend("", Target{}); string(out) != want {
			t.Errorf("got %q, %v; want %q", out, err, want)
		}
	}
}

// The host ignores SIGCHLD, so that no exit status is to be had, blocks signals,
// and has no standard input.
func TestAwkwardHost(t *testing.T) {
	const variable = "VITRO_TEST_AWKWARD"
	if os.Getenv(variable) == "" {
		t.Setenv(variable, "1")
		if out, err := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$").CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, out)
		}
		return
	}
	signal.Ignore(syscall.SIGCHLD)
	runtime.LockOSThread()
	must.Do(t, unix.PthreadSigmask(unix.SIG_BLOCK, &unix.Sigset_t{Val: [16]uint64{^uint64(0)}}, nil))
	crasher := script(t, "echo partial; echo Stack dump: >&2")
	before, err := os.ReadDir("/proc/self/fd")
	must.Do(t, err)
	must.Do(t, os.Stdin.Close())

	c := find(t, "")
	out, err := c.Frontend(source("#warning error: only a warning\nkernel void k(void) {}"))
	must.Do(t, err)
	_, sourceErr := c.Frontend(source("wrong"))
	_, textErr := c.Backend("wrong", Target{Triple: X86})
	_, crash := crasher.Backend("", Target{})
	if !strings.Contains(out.LLVM, "spir_kernel") || sourceErr == nil || textErr == nil || crash == nil {
		t.Errorf("got %q, %v, %v, %v", out.LLVM, sourceErr, textErr, crash)
	}
	if after, _ := os.ReadDir("/proc/self/fd"); len(after) >= len(before) {
		t.Errorf("descriptors leaked: %v, then %v", before, after)
	}
}
