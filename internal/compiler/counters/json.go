package counters

import (
	"encoding/json"
	"fmt"
)

// MarshalJSON writes an object with every counter by name, in their order.
func (v Values) MarshalJSON() ([]byte, error) {
	text := []byte{'{'}
	for c, n := range v {
		text = fmt.Appendf(text, "%q:%d,", Counter(c), n)
	}
	text[len(text)-1] = '}'
	return text, nil
}

// UnmarshalJSON passes over names that it does not know.
func (v *Values) UnmarshalJSON(text []byte) error {
	var byName map[string]uint64
	err := json.Unmarshal(text, &byName)
	for c := range NumCounters {
		v[c] = byName[c.String()]
	}
	return err
}
