package sources

import (
	"errors"
	"path/filepath"
	"testing"

	"vitro/internal/compiler"
)

func TestEditorSavesSourcesAndTakesEditedOnes(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "not", "yet")
	editor, original := Editor{Dump: folder, Inject: folder, Options: "-w"}, compiler.Source{Text: "original"}
	if src, options, err := editor.Edit(original, "-DX"); err != nil || src.Text != "original" || options != "-DX -w" {
		t.Fatalf("got %q with the options %q, and %v", src.Text, options, err)
	}
	id := FingerprintOf(original.Text).ID
	writeFiles(t, folder, map[string]string{id + ".cl": "edited"})
	src, options, err := editor.Edit(original, "")
	if err = errors.Join(err, editor.SaveLog(src, options, "a warning")); err != nil || src.Text != "edited" {
		t.Fatalf("got %q, and %v", src.Text, err)
	}
	if logs, _ := filepath.Glob(filepath.Join(folder, id+"-*.log")); len(logs) != 1 || Read(logs[0]) != "a warning" {
		t.Errorf("the logs under the original's name are %q", logs)
	}
}
