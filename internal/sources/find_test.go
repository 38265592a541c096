package sources

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func writeFiles(t *testing.T, root string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestFind(t *testing.T) {
	root := t.TempDir()
	writeFiles(t, root, map[string]string{
		"run/a/twice.cl":        "twice",
		"run/z.cl":              "twice",
		"above.cl":              "twice",
		"run/blanks.cl":         "blanks\r\n\n",
		"src/kernels/beside.cl": "beside",
		"run/.git/hidden.cl":    "hidden",
		"run/1/2/3/4/5/deep.cl": "deep",
		"run/empty.cl":          "",
	})
	dir := filepath.Join(root, "run")
	// Reading the first would block, and following the second would go round in circles.
	if err := errors.Join(syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600), os.Symlink(root, filepath.Join(dir, "up"))); err != nil {
		t.Fatal(err)
	}

	want := map[string]string{
		"twice": "run/z.cl", "blanks\x00": "run/blanks.cl", "beside\n": "src/kernels/beside.cl",
		"hidden": "", "deep": "", "": "", "twine": "",
	}
	var texts []Fingerprint
	for text := range want {
		texts = append(texts, FingerprintOf(text))
	}
	found := Find(dir, texts)
	for text, path := range want {
		if path != "" {
			path = filepath.Join(root, path)
		}
		if got := found[FingerprintOf(text)]; got != path {
			t.Errorf("%q was found in %q, want %q", text, got, path)
		}
	}
}
