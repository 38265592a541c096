package cache

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"vitro/internal/must"
)

func open(t *testing.T, limit int64) *Cache { return Open(filepath.Join(t.TempDir(), "cache"), limit) }

func has(c *Cache, key Key) bool {
	_, ok := c.Get(key)
	return ok
}

func TestKeysKeepTheirPartsApart(t *testing.T) {
	c := open(t, 0)
	c.Put(NewKey("ab", "c"), []byte("data"))
	if data, _ := c.Get(NewKey("ab", "c")); string(data) != "data" || has(c, NewKey("a", "bc")) {
		t.Errorf("got %q, or a hit for another key (%v)", data, c.Check())
	}
}

func TestAnotherBuildMisses(t *testing.T) {
	c, own := open(t, 0), buildID
	c.Put(NewKey(), nil)
	defer func() { buildID = own }()
	buildID = func() string { return own() + "rebuilt" }
	if has(c, NewKey()) {
		t.Error("an entry of another build was used")
	}
}

func TestBuildIDIsTheLinkers(t *testing.T) {
	id, err := exec.Command("go", "tool", "buildid", os.Args[0]).Output()
	must.Do(t, err)
	if id = bytes.TrimSpace(id); len(id) == 0 || !bytes.Contains([]byte(buildID()), id) {
		t.Errorf("the ID %q lacks %q", buildID(), id)
	}
}

func TestBadEntriesMiss(t *testing.T) {
	c, key := open(t, 0), NewKey("key")
	_, path := c.locate(key)
	_, other := c.locate(NewKey("other"))
	c.Put(NewKey("other"), []byte("other data"))
	for name, damage := range map[string]func() error{
		"cut short":          func() error { return os.Truncate(path, 34) },
		"empty":              func() error { return os.Truncate(path, 0) },
		"renamed":            func() error { return os.Rename(other, path) },
		"writable by others": func() error { return os.Chmod(path, 0o666) },
	} {
		if c.Put(key, []byte("data")); !has(c, key) {
			t.Fatal("a new entry did not replace the bad one")
		}
		if must.Do(t, damage()); has(c, key) {
			t.Errorf("an entry that was %s was used", name)
		}
	}
}

func TestUnusableDirectoriesTurnItOff(t *testing.T) {
	shared, file := t.TempDir(), filepath.Join(t.TempDir(), "file")
	must.Do(t, os.Chmod(shared, 0o777))
	must.Do(t, os.WriteFile(file, nil, 0o600))
	t.Setenv("HOME", "")
	t.Setenv("XDG_CACHE_HOME", "")
	for i, c := range []*Cache{nil, Open(shared, 0), Open(file, 0), Open("", 0)} {
		if c.Put(NewKey(), nil); c.Check() == nil || has(c, NewKey()) {
			t.Errorf("cache %d is in use", i)
		}
	}
}

func TestEvictsWhatWasUsedLongestAgo(t *testing.T) {
	const limit = shards * 4 * blockBytes
	c, favourite := open(t, limit), NewKey("favourite")
	c.Put(favourite, nil)
	_, path := c.locate(favourite)
	stranger := filepath.Join(filepath.Dir(path), "notes.txt")
	must.Do(t, os.WriteFile(stranger, nil, 0o600))
	past := time.Now().Add(-time.Hour)
	must.Do(t, os.Chtimes(path, past.Add(-time.Hour), past.Add(-time.Hour)))
	must.Do(t, os.Chtimes(stranger, past.Add(-time.Hour), past.Add(-time.Hour)))
	has(c, favourite)
	for i := range 300 {
		key := NewKey(strconv.Itoa(i))
		c.Put(key, nil)
		_, path := c.locate(key)
		must.Do(t, os.Chtimes(path, past, past))
	}
	files, err := filepath.Glob(filepath.Join(c.dir, "*", "*"))
	must.Do(t, err)
	if _, err := os.Stat(stranger); err != nil || len(files) > limit/blockBytes+1 || !has(c, favourite) {
		t.Errorf("%d files are left; the favourite: %v; the stranger: %v", len(files), has(c, favourite), err)
	}
}

// Each process keeps replacing the same few entries, while others read and evict them.
func TestProcessesShareADirectory(t *testing.T) {
	const variable = "VITRO_TEST_CACHE"
	content := func(i int) []byte { return bytes.Repeat([]byte{byte(i)}, 20_000+i) }
	if dir := os.Getenv(variable); dir != "" {
		c, hits := Open(dir, shards*30_000), 0
		for i := range 200 {
			key := NewKey(fmt.Sprint(i % 8))
			c.Put(key, content(i%8))
			if data, ok := c.Get(key); ok && !bytes.Equal(data, content(i%8)) {
				t.Fatal("a hit gave the wrong data")
			} else if ok {
				hits++
			}
		}
		if hits == 0 {
			t.Error("no hit")
		}
		return
	}
	t.Setenv(variable, filepath.Join(t.TempDir(), "cache"))
	var children []*exec.Cmd
	for range 8 {
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Stdout = new(bytes.Buffer)
		must.Do(t, child.Start())
		children = append(children, child)
	}
	for _, child := range children {
		if err := child.Wait(); err != nil {
			t.Errorf("%v\n%v", err, child.Stdout)
		}
	}
}
