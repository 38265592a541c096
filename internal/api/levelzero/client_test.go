package levelzero_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"vitro/internal/e2e"
)

// loaderVariable names a folder with another libze_loader.so.1, through which the cases then run as well.
const loaderVariable = "VITRO_TEST_ZE_LOADER"

// prepare returns the C client, and a sandbox in whose folder are the modules that it loads.
func prepare(t *testing.T) (string, *e2e.Sandbox) {
	s := e2e.New(t)
	s.Setenv("ZE_ENABLE_ALT_DRIVERS", e2e.Built(t, "libvitro.so"))
	s.Setenv("VITRO_THREADS", "2")
	sources, _ := filepath.Glob(e2e.Source(t, "internal/api/levelzero/testdata/*.cl"))
	for _, source := range sources {
		s.MustRun("clang-15", "-c", "-target", "spir64", "-cl-std=CL2.0", "-O1", "-emit-llvm", "-o", "module.bc", source)
		s.MustRun("llvm-spirv-15", "-o", strings.TrimSuffix(filepath.Base(source), "cl")+"spv", "module.bc")
	}
	clients, _ := filepath.Glob("testdata/*.c")
	return e2e.CompileC(t, append(clients, "-lze_loader", "-ldl")...), s
}

func TestClient(t *testing.T) {
	client, shared := prepare(t)
	validation := []string{"ZE_ENABLE_VALIDATION_LAYER=1", "ZE_ENABLE_PARAMETER_VALIDATION=1"}
	ways := map[string][]string{"installed": nil, "installed, validated": validation}
	if folder := os.Getenv(loaderVariable); folder != "" {
		ways["other"] = []string{"LD_LIBRARY_PATH=" + folder}
		ways["other, validated"] = append(validation, ways["other"]...)
	}
	for way, variables := range ways {
		for name := range strings.FieldsSeq(shared.MustRun(client).Stdout) {
			t.Run(way+"/"+name, func(t *testing.T) {
				s := e2e.New(t)
				s.Dir, s.Env = shared.Dir, slices.Concat(shared.Env, variables)
				if r := s.MustRun(client, name); r.Stderr != "" && name != "fault_is_reported" {
					t.Errorf("standard error is %q", r.Stderr)
				}
			})
		}
	}

	t.Run("profile", func(t *testing.T) {
		shared.Setenv("ZE_ENABLE_ALT_DRIVERS", "")
		shared.MustRun(e2e.Built(t, "vitro"), "profile", "--json", "profile.json", "--", client, "indirect_launch_reads_its_groups_late")
		var profile struct {
			Kernels []struct {
				Name     string
				Launches int
			}
		}
		if err := json.Unmarshal([]byte(shared.ReadFile("profile.json")), &profile); err != nil {
			t.Fatal(err)
		}
		if k := profile.Kernels; len(k) != 1 || k[0].Name != "add" || k[0].Launches != 2 {
			t.Errorf("the profile has %+v, want 2 launches of add", k)
		}
	})
}
