package main

import (
	"math"
	"math/big"
	"slices"
)

// sample is what a polynomial should be at one point.
type sample struct {
	x, y   number
	weight float64 // the function's relative error for each unit of the polynomial's
	stress float64 // this point's share in the least-squares problem
}

// curve gives the wanted value of a polynomial at x, and the weight there.
type curve func(x number) (y number, weight float64)

// minimax returns the n coefficients, each of the given bits and from the
// constant up, that nearly minimise the largest weighted error, and that error.
//
// It uses Lawson's iteration: solve by least squares, and stress the points with
// large errors. Unlike Remez's exchange, that allows weights that vanish. The
// coefficients are then rounded in turn, so the later make up for the earlier.
func minimax(c curve, low, high float64, n int, bits uint) (coefficients []float64, worst float64) {
	samples := chebyshevSamples(c, low, high, 6*n+20)
	for range 12 {
		errs := errorsOf(leastSquares(samples, nil, n), samples)
		largest := slices.Max(errs)
		for i := range samples {
			samples[i].stress *= max(errs[i]/largest, 0.01)
		}
	}
	var fixed []number
	for i := range n {
		next := leastSquares(samples, fixed, n)[i].rounded(bits, big.ToNearestEven)
		coefficients, fixed = append(coefficients, next), append(fixed, of(next))
	}
	return coefficients, slices.Max(errorsOf(fixed, samples))
}

// chebyshevSamples rounds what it takes from package math to single precision,
// so that the result does not depend on the machine.
func chebyshevSamples(c curve, low, high float64, count int) []sample {
	samples := make([]sample, count)
	for i := range samples {
		position := math.Cos(math.Pi * (float64(i) + 0.5) / float64(count))
		x := of(float64(float32((low+high)/2 + position*(high-low)/2)))
		y, weight := c(x)
		samples[i] = sample{x, y, float64(float32(math.Abs(weight))), 1}
	}
	return samples
}

func errorsOf(p []number, samples []sample) []float64 {
	errs := make([]float64, len(samples))
	for i, s := range samples {
		errs[i] = math.Abs(evaluate(p, s.x).sub(s.y).float()) * s.weight
	}
	return errs
}

func evaluate(p []number, x number) number {
	sum := of(0)
	for _, c := range slices.Backward(p) {
		sum = sum.mul(x).add(c)
	}
	return sum
}

// leastSquares returns the best n coefficients that begin with the fixed ones.
func leastSquares(samples []sample, fixed []number, n int) []number {
	moments, targets := slices.Repeat([]number{of(0)}, 2*n-1), slices.Repeat([]number{of(0)}, n)
	for _, s := range samples {
		power, rest := of(s.stress*s.weight*s.weight), s.y.sub(evaluate(fixed, s.x))
		for i := range moments {
			moments[i] = moments[i].add(power)
			if i < n {
				targets[i] = targets[i].add(power.mul(rest))
			}
			power = power.mul(s.x)
		}
	}
	var rows [][]number
	for i := len(fixed); i < n; i++ {
		rows = append(rows, append(slices.Clone(moments[i+len(fixed):i+n]), targets[i]))
	}
	return slices.Concat(fixed, solve(rows))
}

// solve solves a positive definite system, whose last column is its right side.
func solve(rows [][]number) []number {
	n := len(rows)
	for i, pivot := range rows {
		for _, row := range rows[i+1:] {
			factor := row[i].div(pivot[i])
			for j := i; j <= n; j++ {
				row[j] = row[j].sub(factor.mul(pivot[j]))
			}
		}
	}
	solution := make([]number, n)
	for i, row := range slices.Backward(rows) {
		rest := row[n]
		for j := i + 1; j < n; j++ {
			rest = rest.sub(row[j].mul(solution[j]))
		}
		solution[i] = rest.div(row[i])
	}
	return solution
}
