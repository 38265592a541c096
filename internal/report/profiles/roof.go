package profiles

// A Roof has the highest rates that a device reaches, which bound those of its kernels.
type Roof struct {
	Device    string `json:"device"`
	Flops     Peak   `json:"flops"`     // single-precision operations
	Bandwidth Peak   `json:"bandwidth"` // bytes to and from main memory
}

// A Peak is a rate, and how it was obtained.
type Peak struct {
	PerSecond float64 `json:"per_second"`
	Method    string  `json:"method"` // a sentence for the user
}

func (p Peak) higher(other Peak) Peak {
	if other.PerSecond > p.PerSecond {
		return other
	}
	return p
}
