package main

import (
	"testing"

	"vitro/internal/api/gluegen"
)

func TestGeneratedFilesAreFresh(t *testing.T) {
	if err := gluegen.Check("..", generate); err != nil {
		t.Error(err)
	}
}
