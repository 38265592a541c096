// Package cache keeps the results of compilations on disk, each under a hash
// of all that went into it.
//
// The cache only saves time, so nothing here reports an error: whatever goes
// wrong is a miss. Any number of goroutines and processes may share a directory.
package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"vitro/internal/atomicfile"
	"vitro/internal/room"
)

// DefaultLimit is the size, in bytes, that a cache stays near unless told otherwise.
const DefaultLimit = 1 << 30

// A hit refreshes the time of an entry only if it is older than this.
const touchInterval = time.Minute

// Key names an entry.
type Key [sha256.Size]byte

// NewKey hashes a list of inputs. Different lists give different keys, even
// when they join into the same text.
func NewKey(parts ...string) Key {
	h := sha256.New()
	for _, part := range parts {
		h.Write(binary.AppendUvarint(nil, uint64(len(part))))
		h.Write([]byte(part))
	}
	return Key(h.Sum(nil))
}

func (k Key) String() string { return hex.EncodeToString(k[:]) }

// Cache is a directory of entries. A nil Cache holds nothing.
type Cache struct {
	dir   string
	limit int64
	check func() error
}

// Open returns the cache in dir, or in DefaultDir if dir is empty, bounded by
// limit bytes, or by DefaultLimit if that is zero. It does not touch the disk.
func Open(dir string, limit int64) *Cache {
	if dir == "" {
		dir = DefaultDir()
	} else if abs, err := filepath.Abs(dir); err == nil {
		dir = abs // the host may change its directory later
	}
	if limit <= 0 {
		limit = DefaultLimit
	}
	c := &Cache{dir: dir, limit: limit}
	c.check = sync.OnceValue(c.prepare)
	return c
}

// DefaultDir returns the folder "vitro" in XDG_CACHE_HOME or ~/.cache, or the
// empty string for a user who has neither.
func DefaultDir() string {
	base, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(base, "vitro")
}

// Check says why the cache is off, or returns nil if it is in use.
func (c *Cache) Check() error {
	if c == nil {
		return errors.New("the cache is turned off")
	}
	return c.check()
}

func (c *Cache) prepare() error {
	if c.dir == "" {
		return errors.New("neither XDG_CACHE_HOME nor HOME is set")
	}
	if buildID() == "" {
		return errors.New("this build of Vitro has no build ID")
	}
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return err
	}
	info, err := os.Stat(c.dir)
	if err == nil && !isPrivate(info) {
		return fmt.Errorf("another user can write to %s", c.dir)
	}
	return err
}

// isPrivate reports whether only the current user can change a file.
func isPrivate(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid() && info.Mode().Perm()&0o022 == 0
}

// locate ties a key to this build of Vitro, and gives the file for it.
func (c *Cache) locate(key Key) (Key, string) {
	key = NewKey(buildID(), string(key[:]))
	name := key.String()
	return key, filepath.Join(c.dir, name[:1], name)
}

// checksum covers the key too, so that a renamed entry is a damaged one.
func checksum(key Key, data []byte) []byte {
	h := sha256.New()
	h.Write(key[:])
	h.Write(data)
	return h.Sum(nil)
}

// Get returns what this build of Vitro stored under key, if it is still whole.
func (c *Cache) Get(key Key) (data []byte, ok bool) {
	if c.Check() != nil {
		return nil, false
	}
	key, path := c.locate(key)
	entry, written := c.read(path)
	if len(entry) < sha256.Size || !bytes.Equal(entry[:sha256.Size], checksum(key, entry[sha256.Size:])) {
		return nil, false
	}
	if now := time.Now(); now.Sub(written) > touchInterval {
		_ = os.Chtimes(path, now, now) // a read-only cache still serves
	}
	return entry[sha256.Size:], true
}

// read checks the owner of the open file, since entries hold code and someone
// may be able to replace a directory above the cache.
func (c *Cache) read(path string) (entry []byte, written time.Time) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return nil, written
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || !isPrivate(info) || info.Size() > c.shardLimit() {
		return nil, written
	}
	release, err := room.Reserve(2 * int(info.Size())) // its user decodes it
	if err != nil {
		return nil, written
	}
	defer release()
	entry = make([]byte, info.Size())
	if _, err := io.ReadFull(file, entry); err != nil {
		return nil, written
	}
	return entry, info.ModTime()
}

// Put stores data under key. A reader sees all of it or none.
func (c *Cache) Put(key Key, data []byte) {
	size := int64(sha256.Size + len(data))
	if c.Check() != nil || size > c.shardLimit() {
		return
	}
	key, path := c.locate(key)
	shard := filepath.Dir(path)
	if os.MkdirAll(shard, 0o700) == nil && atomicfile.Write(path, append(checksum(key, data), data...)) == nil && c.isTrimDue(key, size) {
		c.trim(shard)
	}
}
