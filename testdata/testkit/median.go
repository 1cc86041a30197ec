package testkit

import (
	"cmp"
	"slices"
)

// Median returns the middle one of a benchmark's samples. Of two, it returns the greater.
func Median[T cmp.Ordered](samples []T) T {
	return slices.Sorted(slices.Values(samples))[len(samples)/2]
}
