package opencl_test

import (
	"debug/elf"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"vitro/internal/e2e"
)

func TestFrontExportsOnlyWhatLoadersLookFor(t *testing.T) {
	library, err := elf.Open(e2e.Built(t, "libvitro.so"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = library.Close() }()
	symbols, err := library.DynamicSymbols()
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, s := range symbols {
		isAPI := strings.HasPrefix(s.Name, "cl") && s.Name != strings.ToLower(s.Name) // not libc's clock_gettime or close
		if isAPI || s.Section != elf.SHN_UNDEF && strings.HasPrefix(s.Name, "vitro") {
			names = append(names, s.Name)
		}
	}
	slices.Sort(names)
	want := []string{"clGetExtensionFunctionAddress", "clGetExtensionFunctionAddressForPlatform", "clGetPlatformInfo", "clIcdGetPlatformIDsKHR"}
	if !slices.Equal(names, want) {
		t.Errorf("the front's symbols are %q, want %q", names, want)
	}
}

func TestCoreIsFoundThroughSymbolicLinks(t *testing.T) {
	s := e2e.New(t)
	link := filepath.Join(s.Dir, "link.so")
	if err := os.Symlink(e2e.Built(t, "libvitro.so"), link); err != nil {
		t.Fatal(err)
	}
	s.Setenv("OCL_ICD_VENDORS", s.WriteFile("link.icd", link))
	if r := s.MustRun("clinfo", "--list"); !strings.Contains(r.Stdout, "Device #0") || r.Stderr != "" {
		t.Errorf("no device is listed:\n%s%s", r.Stdout, r.Stderr)
	}
}

func TestMissingCoreIsExplained(t *testing.T) {
	s := e2e.New(t)
	front, err := os.ReadFile(e2e.Built(t, "libvitro.so"))
	if err != nil {
		t.Fatal(err)
	}
	s.Setenv("OCL_ICD_VENDORS", s.WriteFile("alone.icd", s.WriteFile("libvitro.so", string(front))))
	if r := s.Run("clinfo", "--list"); r.Signal != 0 || strings.Count(r.Stderr, "must be installed beside") != 1 {
		t.Errorf("signal %d, standard error %q", r.Signal, r.Stderr)
	}
}
