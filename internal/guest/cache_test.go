package guest

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"vitro/internal/must"
)

// Whatever has happened to the cache, programs get right results and no message.
func TestCacheInTrouble(t *testing.T) {
	client, s := compile(t, "inputs.c"), sandbox(t)
	cache := filepath.Join(s.Dir, "cache")
	s.Setenv("VITRO_CACHE_DIR", cache)
	run := func(t *testing.T) { match(t, beside(t, s).MustRun(client, "just_work").Stderr, "^$") }
	files := func() []string {
		paths, _ := filepath.Glob(filepath.Join(cache, "*", "*"))
		return paths
	}

	t.Run("eight processes at once", func(t *testing.T) {
		var processes []*exec.Cmd
		for range 8 {
			p := s.Command(client, "just_work")
			p.Stdout = new(bytes.Buffer)
			p.Stderr = p.Stdout
			must.Do(t, p.Start())
			processes = append(processes, p)
		}
		for _, p := range processes {
			if err := p.Wait(); err != nil || p.Stdout.(*bytes.Buffer).Len() > 0 {
				t.Errorf("%v\n%v", err, p.Stdout)
			}
		}
	})
	entries := files()
	if len(entries) == 0 {
		t.Fatal("nothing was cached")
	}
	for name, damage := range map[string]func(path string, data []byte) error{
		"a changed bit": func(path string, data []byte) error {
			data[len(data)/2] ^= 1
			return os.WriteFile(path, data, 0o600)
		},
		"half of each entry":      func(path string, data []byte) error { return os.WriteFile(path, data[:len(data)/2], 0o600) },
		"what a power cut leaves": func(path string, data []byte) error { return os.WriteFile(path, make([]byte, len(data)), 0o600) },
	} {
		t.Run(name, func(t *testing.T) {
			for _, path := range entries {
				data, err := os.ReadFile(path)
				must.Do(t, errors.Join(err, damage(path, data)))
			}
			run(t)
		})
	}
	for name, home := range map[string]string{"no home": "", "a home that cannot be written": "/proc/self"} {
		t.Run(name, func(t *testing.T) {
			s.Env = append(s.Env, "VITRO_CACHE_DIR=", "XDG_CACHE_HOME=", "HOME="+home)
			run(t)
		})
	}
}

func TestCacheOfAKilledWriter(t *testing.T) {
	client := compile(t, "inputs.c")
	for _, name := range []string{"die_as_a_program_is_begun", "die_as_a_program_is_written", "die_as_machine_code_is_written"} {
		t.Run(name, func(t *testing.T) {
			s := sandbox(t)
			s.Setenv("VITRO_CACHE_DIR", "cache")
			for _, shard := range "0123456789abcdef" {
				must.Do(t, os.MkdirAll(filepath.Join(s.Dir, "cache", string(shard)), 0o700))
			}
			if r := s.Run(client, name); r.Signal != syscall.SIGKILL {
				t.Fatalf("%+v", r)
			}
			match(t, s.MustRun(client, "just_work").Stderr, "^$")
			if unfinished, _ := filepath.Glob(filepath.Join(s.Dir, "cache/*/.*")); len(unfinished) != 1 {
				t.Errorf("it was not killed in a write: it left %q", unfinished)
			}
		})
	}
}

// A hit would change an entry's time.
func TestCacheThatOthersCanWriteIsLeftAlone(t *testing.T) {
	client, s := compile(t, "inputs.c"), sandbox(t)
	cache, past := filepath.Join(s.Dir, "cache"), time.Unix(1e9, 0)
	s.Setenv("VITRO_CACHE_DIR", cache)
	s.MustRun(client, "just_work")
	entries, _ := filepath.Glob(filepath.Join(cache, "*", "*"))
	for mode, wantUsed := range map[os.FileMode]bool{0o700: true, 0o770: false, 0o707: false} {
		must.Do(t, errors.Join(os.Chmod(cache, mode), os.Chtimes(entries[0], past, past)))
		match(t, s.MustRun(client, "just_work").Stderr, "^$")
		info, err := os.Stat(entries[0])
		must.Do(t, err)
		if used := !info.ModTime().Equal(past); used != wantUsed {
			t.Errorf("with mode %o, the cache was used: %t", mode, used)
		}
	}
}

// The disk is a small one that only the program sees.
func TestCacheOnAFullDisk(t *testing.T) {
	s := sandbox(t)
	const mount = "mkdir -p disk && mount -t tmpfs -o size=8k,mode=700 none disk"
	if r := s.Run("sh", "-c", "unshare -rm sh -c '"+mount+"'"); r.Code != 0 {
		t.Skip("this system lets no test mount a file system: ", r.Stderr)
	}
	s.Setenv("VITRO_CACHE_DIR", "disk")
	r := s.MustRun("unshare", "-rm", "sh", "-c",
		mount+` && head -c 8192 /dev/zero >disk/full && "$0" just_work && find disk -type f`, compile(t, "inputs.c"))
	match(t, r.Stdout+r.Stderr, "^disk/full\n$")
}
