// Package e2e lets tests use Vitro as its users do: the built command and libraries, real loaders
// and real processes.
package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
)

// buildVariable names a folder with a finished build. Without it, the first test to need one runs make.
const buildVariable = "VITRO_TEST_BUILD"

var (
	findRoot  = sync.OnceValues(moduleRoot)
	findBuild = sync.OnceValues(buildFolder)
)

// Source returns the absolute path of a file or folder of the checkout.
func Source(t testing.TB, path string) string {
	t.Helper()
	root, err := findRoot()
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Join(root, path)
}

// Built returns the absolute path of an up-to-date product of make, such as "vitro" or "libvitro.so".
func Built(t testing.TB, name string) string {
	t.Helper()
	folder, err := findBuild()
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Join(folder, name)
}

// CompileC builds a client of the OpenCL loader, and returns its path. The arguments are source
// files and any further flags for the C compiler. The program is removed when the test ends.
func CompileC(t testing.TB, args ...string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "client")
	args = append(append([]string{"-O1", "-Wall", "-o", program}, args...), "-lOpenCL", "-lm", "-pthread")
	if out, err := exec.Command("cc", args...).CombinedOutput(); err != nil {
		t.Fatalf("cc %q: %v\n%s", args, err, out)
	}
	return program
}

func moduleRoot() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir, nil
		}
	}
	return "", errors.New("the test does not run inside the checkout")
}

func buildFolder() (string, error) {
	if folder := os.Getenv(buildVariable); folder != "" {
		return folder, nil
	}
	root, err := findRoot()
	if err != nil {
		return "", err
	}
	// The tests of several packages run at once, and take turns at make.
	lock, err := os.Open(filepath.Join(root, "Makefile"))
	if err != nil {
		return "", err
	}
	defer func() { _ = lock.Close() }()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return "", err
	}
	if out, err := exec.Command("make", "-C", root).CombinedOutput(); err != nil {
		return "", fmt.Errorf("make: %w\n%s", err, out)
	}
	return filepath.Join(root, "build"), nil
}
