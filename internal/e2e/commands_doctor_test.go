package e2e_test

import (
	"os"
	"regexp"
	"testing"

	"vitro/internal/e2e"
)

// wantDiagnosis runs the doctor, and looks for a line that matches each pattern.
func (d desk) wantDiagnosis(status int, patterns ...string) {
	d.t.Helper()
	r := d.run("doctor")
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)^" + pattern).MatchString(r.Stdout) {
			d.t.Errorf("no line matches %q", pattern)
		}
	}
	if r.Code != status || d.t.Failed() {
		d.t.Fatalf("the status is %d, want %d\n%s%s", r.Code, status, r.Stdout, r.Stderr)
	}
}

func TestDoctorPassesASoundMachine(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.MockGPU()
	d.Setenv("VITRO_DEVICE", "")
	d.Setenv("OCL_ICD_VENDORS", e2e.Built(t, "vitro.icd"))
	d.wantDiagnosis(0, "ok +OpenCL .*reaches Vitro", `\w+ +Level Zero .*reaches Vitro`, "ok +Platforms .*find Vitro$", "ok +Compiler +clang",
		"ok +Cache", "ok +Temporary", "ok +GPU +gpu:0 is Mock GPU", "ok +CUPTI", "ok +Environment")
}

func TestDoctorNotesWhatIsOptional(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	if err := os.Chmod(d.Dir+"/src", 0o777); err != nil {
		t.Fatal(err)
	}
	d.Setenv("VITRO_CACHE_DIR", "src")
	d.Setenv("VITRO_THREAD", "2")
	d.Setenv("CUDA_VISIBLE_DEVICES", "")
	d.wantDiagnosis(0, "note +Cache .*another user can write", " +Make the folder yours", "note +GPU .*NVIDIA's driver", "note +Environment +VITRO_THREAD ")

	d.Setenv("VITRO_CUPTI", d.MockGPU()+".absent")
	d.Setenv("ONEAPI_DEVICE_SELECTOR", "cuda:*")
	d.wantDiagnosis(0, "note +CUPTI .*is not installed.*nvidia-cuda-cupti", "note +Environment .*hides Vitro")
}

func TestDoctorNotesABadValueAndABadPlace(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.Setenv("VITRO_THREADS", "many")
	d.MustRun("mkdir", "a,b")
	d.MustRun("cp", d.vitro, e2e.Built(t, "libvitro.so"), e2e.Built(t, "libvitro-core.so"), "a,b")
	d.vitro = d.Dir + "/a,b/vitro"
	d.wantDiagnosis(0, `note +Environment +VITRO_THREADS="many" is ignored`, "note +Level Zero .*at its comma", " +Move Vitro")
}

func TestDoctorSaysHowToMendErrors(t *testing.T) {
	t.Parallel()
	for name, spoil := range map[string]func(d *desk) []string{
		"no clang": func(d *desk) []string {
			d.Setenv("VITRO_CLANG", "no-such-clang")
			return []string{"error +Compiler .*apt install clang"}
		},
		"another program for clang": func(d *desk) []string {
			d.Setenv("VITRO_CLANG", "false")
			return []string{"error +Compiler .*does not run", " +Install that clang anew"}
		},
		"no temporary folder": func(d *desk) []string {
			d.Setenv("TMPDIR", d.Dir+"/absent")
			return []string{"error +Temporary files", " +Set TMPDIR"}
		},
		"damaged loaders": func(d *desk) []string {
			d.WriteFile("lib/libOpenCL.so.1", "")
			d.WriteFile("lib/libze_loader.so.1", "")
			d.Setenv("LD_LIBRARY_PATH", d.Dir+"/lib")
			return []string{"error +OpenCL .*does not load", " .*apt install ocl-icd-libopencl1", "note +Level Zero .*does not load", " .*apt install libze1"}
		},
		"no core": func(d *desk) []string {
			d.MustRun("cp", d.vitro, e2e.Built(d.t, "libvitro.so"), ".")
			d.vitro = d.Dir + "/vitro"
			return []string{"error +OpenCL .*no device", " +vitro: libvitro-core.so must be", " +Install Vitro again"}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t)
			patterns := spoil(&d)
			d.wantDiagnosis(1, patterns...)
		})
	}
}

func TestDoctorOutlivesAnotherVendorsDriver(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	source := d.WriteFile("dying.c", "#include <unistd.h>\n__attribute__((constructor)) static void die(void) { _exit(3); }\n")
	d.MustRun("cc", "-shared", "-fPIC", "-o", "libdying.so", source)
	d.WriteFile("vendors/dying.icd", d.Dir+"/libdying.so\n")
	d.Setenv("OCL_ICD_VENDORS", d.Dir+"/vendors")
	d.wantDiagnosis(0, "ok +OpenCL", "note +Platforms .*exit status 3")
}
