package server

import "testing"

func TestAKernelOfCPlusPlusGoesByShorterNames(t *testing.T) {
	const kernel = "_ZTSN6solver4StepIfEE" // solver::Step<float>
	for name, want := range map[string]bool{
		kernel: true, "solver::Step<float>": true, "Step<float>": true, "solver::Step": true, "Step": true,
		"Step<int>": false, "tep": false, "solver": false, "": false,
	} {
		if got := isCalled(kernel, name); got != want {
			t.Errorf("called %q: got %t", name, got)
		}
	}
}
