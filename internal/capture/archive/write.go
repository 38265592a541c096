// Package archive is the file of a capture: a ZIP archive of a header, launches and chunks.
package archive

import (
	"archive/zip"
	"compress/flate"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"vitro/internal/capture"
)

// Version is the format version of the files written now. Adding a field does not change it.
const Version = 1

// A Header says what a file holds.
type Header struct {
	Version  int      `json:"version"`
	Vitro    string   `json:"vitro,omitempty"`
	Command  []string `json:"command"`
	Launches int      `json:"launches"`
}

const (
	headerName  = "capture.json"
	chunkFolder = "chunks/"
)

func launchName(i int) string { return fmt.Sprintf("launches/%d.json", i+1) }

type writer struct {
	*zip.Writer
	folder  string
	written map[string]bool
}

// Write packs launches from a spool's folder. It sets the header's version and number of launches.
func Write(w io.Writer, h Header, folder string, launches []capture.Spooled) error {
	compressor, err := flate.NewWriter(nil, flate.BestSpeed)
	if err != nil {
		return err
	}
	z := writer{zip.NewWriter(w), folder, map[string]bool{}}
	z.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		compressor.Reset(w)
		return compressor, nil
	})
	h.Version, h.Launches = Version, len(launches)
	text, err := json.Marshal(h)
	if err == nil {
		err = z.add(headerName, text)
	}
	for i := 0; err == nil && i < len(launches); i++ {
		err = z.addLaunch(launchName(i), launches[i].Path)
	}
	return errors.Join(err, z.Close())
}

func (z *writer) addLaunch(name, path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var l capture.Launch
	if err := errors.Join(json.Unmarshal(text, &l), z.add(name, text)); err != nil {
		return err
	}
	for _, blob := range l.Blobs() {
		for _, id := range blob.Chunks {
			if err := z.addChunk(id); err != nil {
				return err
			}
		}
	}
	return nil
}

func (z *writer) addChunk(id string) error {
	if z.written[id] {
		return nil
	}
	z.written[id] = true
	chunk, err := os.ReadFile(capture.ChunkPath(z.folder, id))
	if err != nil {
		return err
	}
	return z.add(chunkFolder+id, chunk)
}

func (z *writer) add(name string, data []byte) error {
	header := &zip.FileHeader{Name: name, Method: zip.Deflate}
	if len(data) == capture.ChunkBytes && looksRandom(data) {
		header.Method = zip.Store
	}
	w, err := z.CreateHeader(header)
	if err == nil {
		_, err = w.Write(data)
	}
	return err
}

// looksRandom reports whether a sample of a whole chunk has so many different bytes that compressing
// it would cost much time and save little, as with most floating-point data.
func looksRandom(chunk []byte) bool {
	const stride, manyValues = 1021, 200
	var seen [256]bool
	values := 0
	for i := 0; i < len(chunk); i += stride {
		if !seen[chunk[i]] {
			seen[chunk[i]] = true
			values++
		}
	}
	return values > manyValues
}
