package gluegen

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"path/filepath"
)

// Files returns the text of each generated file, by its path from the API's folder.
type Files func(folder string) (map[string][]byte, error)

// Main is the whole of a generator's command, which runs in the API's folder.
func Main(generate Files) {
	files, err := generate(".")
	if err != nil {
		log.Fatal(err)
	}
	for path, text := range files {
		if err := os.WriteFile(path, text, 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

// Check returns an error unless the API's folder holds what Main would write.
func Check(folder string, generate Files) error {
	files, err := generate(folder)
	if err != nil {
		return err
	}
	for path, want := range files {
		if got, err := os.ReadFile(filepath.Join(folder, path)); err != nil || !bytes.Equal(got, want) {
			return fmt.Errorf("%s is stale, and go generate makes it anew", path)
		}
	}
	return nil
}
