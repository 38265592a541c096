package cache

import (
	"encoding/binary"
	"encoding/hex"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	shards       = 16   // folders, one for each first hexadecimal digit of a key
	blockBytes   = 4096 // the least that a file takes on disk
	trimsPerFill = 16
)

func (c *Cache) shardLimit() int64 { return c.limit / shards }

// isTrimDue spreads the cost of listing a folder over many writes, with no
// counter that processes would have to share. The key serves as a die, loaded
// by the entry's size, so a shard is trimmed about trimsPerFill times while its
// limit's worth is written.
func (c *Cache) isTrimDue(key Key, size int64) bool {
	roll := int64(binary.LittleEndian.Uint64(key[8:]) >> 1)
	return roll%(c.shardLimit()/trimsPerFill+1) < max(size, blockBytes)
}

// trim removes the files of a shard that were used longest ago, until the rest
// fit. What a killed writer left behind ages out like an entry.
func (c *Cache) trim(shard string) {
	files := listEntries(shard)
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for _, file := range files {
		if total += max(file.Size(), blockBytes); total > c.shardLimit() {
			_ = os.Remove(filepath.Join(shard, file.Name())) // another process may have been first
		}
	}
}

// listEntries includes the unfinished files of atomicfile, and leaves out whatever the cache did not write.
func listEntries(shard string) []fs.FileInfo {
	entries, _ := os.ReadDir(shard) // trim as much as could be listed
	var files []fs.FileInfo
	for _, entry := range entries {
		key, err := hex.DecodeString(entry.Name())
		if isEntry := err == nil && len(key) == len(Key{}); !isEntry && !strings.HasPrefix(entry.Name(), ".part-") {
			continue
		}
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	return files
}
