package sources

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"vitro/internal/atomicfile"
	"vitro/internal/compiler"
)

// An Editor lets the user see and change what a program asks the driver to compile. Its files are
// named after the fingerprint of the program's own text, so they match in every run and process.
type Editor struct {
	Dump    string // the folder to save builds in, or ""
	Inject  string // the folder to take edited sources from, or ""
	Options string // added to those of each compilation
}

// Edit returns what to compile in place of src and options, and saves src. The results are usable
// even with an error.
func (e *Editor) Edit(src compiler.Source, options string) (compiler.Source, string, error) {
	if e.Options != "" {
		options = strings.TrimSpace(options + " " + e.Options)
	}
	name := FingerprintOf(src.Text).ID + ".cl"
	var saveErr, readErr error
	if e.Dump != "" {
		// A copy that is there already may have been edited.
		if path := filepath.Join(e.Dump, name); !exists(path) {
			saveErr = save(path, []byte(src.Text))
		}
	}
	if e.Inject != "" {
		path := filepath.Join(e.Inject, name)
		if text, err := os.ReadFile(path); err == nil {
			src.Name, src.Text = path, string(text)
		} else if !errors.Is(err, fs.ErrNotExist) {
			readErr = err
		}
	}
	return src, options, errors.Join(saveErr, readErr)
}

// SaveLog saves the options and the log of a compilation of what Edit returned. A source has a pair
// of these files for each set of options.
func (e *Editor) SaveLog(src compiler.Source, options, log string) error {
	if e.Dump == "" {
		return nil
	}
	id := FingerprintOf(src.Text).ID
	if e.Inject != "" && filepath.Dir(src.Name) == filepath.Clean(e.Inject) {
		id = strings.TrimSuffix(filepath.Base(src.Name), ".cl")
	}
	stem := filepath.Join(e.Dump, id+"-"+FingerprintOf(options).ID[:8])
	return errors.Join(save(stem+".options", []byte(options+"\n")), save(stem+".log", []byte(log)))
}

// save makes the file's folder if need be.
func save(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return atomicfile.Write(path, data)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
