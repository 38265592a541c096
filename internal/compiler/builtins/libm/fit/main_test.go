package main

import (
	"bytes"
	"os"
	"testing"
)

func TestCoefficientsAreFresh(t *testing.T) {
	want, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	got, err := os.ReadFile("../coefficients.go")
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(got, want) {
		t.Error("coefficients.go is stale: run go generate in package libm")
	}
}
