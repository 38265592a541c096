// Package atomicfile writes files that other processes see whole or not at all.
package atomicfile

import (
	"errors"
	"os"
	"path/filepath"

	"vitro/internal/room"
)

// Write makes or replaces a file, for its owner alone. It does not wait for the disk. Until it has ended, the
// folder has a file whose name begins with ".part-".
func Write(path string, data []byte) error {
	if err := room.ForFile(int64(len(data))); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".part-*")
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return nil
}
