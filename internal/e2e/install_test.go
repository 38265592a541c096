package e2e_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"vitro/internal/compiler/toolchain"
	"vitro/internal/e2e"
)

// make runs a target on what is built already, which other tests are using.
func (d desk) make(args ...string) e2e.Result {
	d.t.Helper()
	return d.Run("env", append([]string{"-u", "MAKEFLAGS", "-u", "PREFIX", "-u", "DESTDIR", "-u", "ICD_DIR",
		"make", "-s", "-o", "all", "-C", e2e.Source(d.t, "")}, args...)...)
}

func (d desk) mustMake(args ...string) e2e.Result {
	d.t.Helper()
	r := d.make(args...)
	if r.Code != 0 {
		d.t.Fatalf("make %q: %+v", args, r)
	}
	return r
}

// wantWorking builds the installed example, and profiles and checks it with the installed command. Where
// the system lets a user have mounts of their own, the checkout is out of sight meanwhile.
func (d desk) wantWorking(prefix string) {
	d.t.Helper()
	shell := []string{"env", "sh"}
	if d.Run("unshare", "-rm", "mount", "-t", "tmpfs", "none", d.Temp).Code == 0 && !strings.HasPrefix(d.Dir, e2e.Source(d.t, "")) {
		shell = []string{"unshare", "-rm", "sh", "-c", `mount -t tmpfs none "$0" && exec sh "$@"`, e2e.Source(d.t, "")}
	} else {
		d.t.Log("the checkout stays in sight")
	}
	script := d.WriteFile("job.sh", `set -e
		PATH=$1/bin:$PATH examples=$1/share/vitro/examples
		cc -O1 -o transpose "$examples/transpose.c" -lOpenCL
		cc -I "$1/include" -fsyntax-only "$examples/blockcount.c"
		cp "$examples/transpose.cl" .
		vitro profile --counters --launch-count 1 ./transpose transpose.cl
		vitro check --launch-count 1 ./transpose transpose.cl`)
	r := d.MustRun(shell[0], append(shell[1:], script, prefix)...)
	wantText(d.t, r.Stderr, "transpose.cl:8: uncoalesced access", " in 1 launch")
	wantText(d.t, d.MustRun("find", prefix+"/share").Stdout, "man1/vitro.1", "man1/vitro-check.1", "bash-completion/completions/vitro\n",
		"/_vitro\n", "/vitro.fish\n", "/docs/install.md\n")
}

func TestInstallAndUninstall(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	prefix := d.Dir + "/my $prefix"
	variable := "PREFIX=" + strings.ReplaceAll(prefix, "$", "$$")
	mine := d.WriteFile("my $prefix/share/vitro/mine.txt", "")
	d.mustMake("install", variable)
	d.mustMake("install", variable)
	d.wantWorking(prefix)
	d.Setenv("OCL_ICD_VENDORS", prefix+"/etc/OpenCL/vendors")
	wantText(t, d.MustRun("clinfo", "--list").Stdout, "Platform #0: Vitro", "Device #0")

	d.mustMake("uninstall", variable)
	if left := d.MustRun("find", prefix, "!", "-type", "d", "-o", "-path", "*/lib/vitro").Stdout; left != mine+"\n" {
		t.Errorf("this is left:\n%s", left)
	}
	wantText(t, d.make("uninstall", variable).Stderr, "has put nothing in")
	wantText(t, d.make("install", "PREFIX=~/local").Stderr, "must be an absolute path")
}

func TestStagedInstallNamesItsFinalPlace(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	const icd = "stage/etc/OpenCL/vendors/vitro.icd"
	stage := "DESTDIR=" + d.Dir + "/stage"
	d.mustMake("install", stage, "ICD_DIR=")
	if _, err := os.Stat(d.Dir + "/stage/etc"); err == nil {
		t.Error("the driver is registered")
	}
	d.mustMake("install", stage, "PREFIX=/usr")
	d.mustMake("uninstall", stage) // the file is the other installation's
	if got := d.ReadFile(icd); got != "/usr/lib/vitro/libvitro.so\n" {
		t.Errorf("the loader is told %q", got)
	}
	d.mustMake("uninstall", stage, "PREFIX=/usr")
	if left := d.MustRun("find", "stage", "!", "-type", "d").Stdout; left != "" {
		t.Errorf("this is left:\n%s", left)
	}
}

func TestArchivesRunAnywhere(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	archives := strings.Split(strings.TrimSpace(d.mustMake("dist", "DIST_DIR="+d.Dir).Stdout), "\n")
	d.MustRun("tar", "-xf", archives[0])
	d.MustRun("mv", strings.TrimSuffix(archives[0], ".tar.gz"), "moved")
	d.wantWorking(d.Dir + "/moved")

	if _, err := exec.LookPath("dpkg-deb"); err != nil {
		t.Skip("this system makes no Debian package")
	}
	d.MustRun("dpkg-deb", "--extract", archives[1], "root")
	d.wantWorking(d.Dir + "/root/usr")
	d.MustRun("cmp", filepath.Join("root", strings.TrimSpace(d.ReadFile("root/etc/OpenCL/vendors/vitro.icd"))), "moved/lib/vitro/libvitro.so")
	needs := []string{"libc6 (>= ", "ocl-icd-libopencl1"}
	for major := toolchain.OldestClang; major <= toolchain.NewestClang; major++ {
		needs = append(needs, fmt.Sprint("clang-", major))
	}
	wantText(t, d.MustRun("dpkg-deb", "--field", archives[1], "Depends").Stdout, needs...)
}

// The loader reads a folder in no set order, so the two files are tried under each other's names too.
func TestRegisteredVitroComesAfterOtherDrivers(t *testing.T) {
	t.Parallel()
	pocl, err := os.ReadFile("/etc/OpenCL/vendors/pocl.icd")
	if err != nil {
		t.Fatal(err)
	}
	d := newDesk(t)
	d.Setenv("OCL_ICD_VENDORS", d.Dir+"/vendors")
	for _, names := range [][2]string{{"a", "b"}, {"b", "a"}} {
		d.WriteFile("vendors/"+names[0]+".icd", string(pocl))
		d.WriteFile("vendors/"+names[1]+".icd", e2e.Built(t, "libvitro.so"))
		d.Setenv("VITRO_DEVICE", "")
		wantText(t, d.MustRun("clinfo", "--list").Stdout, "Platform #0: Portable", "Platform #1: Vitro\n `-- Device #0")
		d.Setenv("VITRO_DEVICE", "cpu")
		wantText(t, d.MustRun("clinfo", "--list").Stdout, "Platform #0: Vitro")
	}
}
