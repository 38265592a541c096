package settings

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// DeviceChoice names one device. The zero value names none.
type DeviceChoice struct {
	Type  string // "cpu" or "gpu"
	Index int    // among the devices of that type
}

func parseDevice(value string) (DeviceChoice, error) {
	if value == "cpu" || value == "gpu" {
		return DeviceChoice{Type: value}, nil
	}
	if number, ok := strings.CutPrefix(value, "gpu:"); ok {
		if index, err := strconv.ParseUint(number, 10, 16); err == nil {
			return DeviceChoice{"gpu", int(index)}, nil
		}
	}
	return DeviceChoice{}, errors.New("want cpu, gpu or gpu:N")
}

func text(value string) (string, error) { return value, nil }

func oneOf(words ...string) func(string) (string, error) {
	return func(value string) (string, error) {
		if word := strings.ToLower(value); slices.Contains(words, word) {
			return word, nil
		}
		return "", fmt.Errorf("want one of %s", strings.Join(words, ", "))
	}
}

func between(least, most int) func(string) (int, error) {
	return func(value string) (int, error) {
		if n, err := strconv.Atoi(value); err == nil && least <= n && n <= most {
			return n, nil
		}
		return 0, fmt.Errorf("want a number from %d to %d", least, most)
	}
}

func powerOfTwo(most int) func(string) (int, error) {
	return func(value string) (int, error) {
		if n, err := between(1, most)(value); err == nil && n&(n-1) == 0 {
			return n, nil
		}
		return 0, fmt.Errorf("want a power of two from 1 to %d", most)
	}
}

func parseSize(value string) (int64, error) {
	digits, shift := strings.ToUpper(value), 0
	for i, unit := range []string{"K", "M", "G"} {
		if number, ok := strings.CutSuffix(digits, unit); ok {
			digits, shift = number, 10*(i+1)
			break
		}
	}
	n, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || n <= 0 || n > math.MaxInt64>>shift {
		return 0, errors.New("want a positive size such as 500M")
	}
	return n << shift, nil
}
