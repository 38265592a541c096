package levelzero_test

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"vitro/internal/e2e"
)

// loaderVariable names a folder with another libze_loader.so.1, through which the cases then run as well.
const loaderVariable = "VITRO_TEST_ZE_LOADER"

var modulesFolder = flag.String("modules", "", "where TestModulesCompile is to leave them")

// compileModules leaves the client's SPIR-V modules in a folder.
func compileModules(t *testing.T, folder string) {
	s := e2e.New(t)
	sources, _ := filepath.Glob(e2e.Source(t, "internal/api/levelzero/testdata/*.cl"))
	for _, source := range sources {
		s.MustRun("clang-15", "-c", "-target", "spir64", "-cl-std=CL2.0", "-O1", "-emit-llvm", "-o", "module.bc", source)
		s.MustRun("llvm-spirv-15", "--spirv-ext=+SPV_INTEL_subgroups", "-o", filepath.Join(folder, strings.TrimSuffix(filepath.Base(source), "cl")+"spv"), "module.bc")
	}
}

// TestModulesCompile is for make test-gpu-build, since a machine with a GPU may lack the tools.
func TestModulesCompile(t *testing.T) {
	if *modulesFolder == "" {
		t.Skip("-modules is not given")
	}
	compileModules(t, *modulesFolder)
}

// prepare returns the C client, and a sandbox in whose folder are the modules that it loads.
func prepare(t *testing.T) (string, *e2e.Sandbox) {
	s := e2e.New(t)
	s.Setenv("ZE_ENABLE_ALT_DRIVERS", e2e.Built(t, "libvitro.so"))
	s.Setenv("VITRO_THREADS", "2")
	if !e2e.OnGPU() {
		compileModules(t, s.Dir)
	} else if err := os.CopyFS(s.Dir, os.DirFS(e2e.Built(t, "test-gpu/modules"))); err != nil {
		t.Fatal(err)
	}
	clients, _ := filepath.Glob("testdata/*.c")
	return e2e.CompileC(t, append(clients, "-lze_loader", "-ldl")...), s
}

// cpuCases need sub-devices, the CPU's own metrics, its debugger, or its name.
var cpuCases = []string{
	"device_describes_itself_past_unknown_structs", "sysman_knows_the_device", "affinity_mask_picks_a_sub_device",
	"flat_hierarchy_lists_the_sub_devices", "query_gives_a_set_for_each_sub_device", "streamer_sees_another_process",
	"debug_info_is_an_elf_file", "debugger_changes_the_memory_of_a_stopped_kernel", "fault_is_a_debug_event",
	"attaching_needs_a_process_with_debugging_enabled", "detaching_resumes_a_kernel", "launches_on_one_unit_are_its_threads",
}

func TestHardwareClient(t *testing.T) {
	e2e.NeedGPU(t)
	client, s := prepare(t)
	for name := range strings.FieldsSeq(s.MustRun(client).Stdout) {
		if strings.HasPrefix(name, "hardware_") {
			t.Run(name, func(t *testing.T) {
				if r := s.Run(client, name); r.Code != 0 || r.Stderr != "" {
					t.Errorf("%+v", r)
				}
			})
		}
	}
}

func TestClientOfAMockCard(t *testing.T) {
	client, s := prepare(t)
	s.MockGPU()
	s.MustRun(client, "long_copies_of_ordinary_memory_come_back")
	if r := s.MustRun(client, "mock_query_and_streamer_take_turns"); !strings.Contains(r.Stderr, "a metric streamer has the card's counters") {
		t.Errorf("standard error is %q", r.Stderr)
	}
}

func TestClient(t *testing.T) {
	client, shared := prepare(t)
	validation := []string{"ZE_ENABLE_VALIDATION_LAYER=1", "ZE_ENABLE_PARAMETER_VALIDATION=1"}
	ways := map[string][]string{"installed": nil, "installed, validated": validation}
	if folder := os.Getenv(loaderVariable); folder != "" {
		ways["other"] = []string{"LD_LIBRARY_PATH=" + folder}
		ways["other, validated"] = append(validation, ways["other"]...)
	}
	if e2e.OnGPU() {
		delete(ways, "installed") // each case spends most of its time starting the card
	}
	for way, variables := range ways {
		for name := range strings.FieldsSeq(shared.MustRun(client).Stdout) {
			if strings.HasPrefix(name, "hardware_") || strings.HasPrefix(name, "mock_") {
				continue
			}
			t.Run(way+"/"+name, func(t *testing.T) {
				e2e.SkipOnGPU(t, name, cpuCases...)
				s := e2e.New(t)
				s.Dir, s.Env = shared.Dir, slices.Concat(shared.Env, variables)
				if e2e.OnGPU() {
					t.Parallel()
				}
				if r := s.MustRun(client, name); r.Stderr != "" && name != "fault_is_reported" {
					t.Errorf("standard error is %q", r.Stderr)
				}
			})
		}
	}

	t.Run("profile", func(t *testing.T) {
		shared.Setenv("ZE_ENABLE_ALT_DRIVERS", "")
		shared.MustRun(e2e.Built(t, "vitro"), "profile", "--device", e2e.Device(), "--json", "profile.json", "--", client, "indirect_launch_reads_its_groups_late")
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
