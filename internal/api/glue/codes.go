package glue

import "errors"

// A Code is an API's result, which its entry points also return as an error.
type Code interface {
	~int32
	error
}

// Codes translates the errors of the layers below an API.
type Codes[C Code] []struct {
	Err  error
	Code C
}

// Of returns the code that err wraps, or else that of the first row whose error it wraps.
func (codes Codes[C]) Of(err error) (code C, ok bool) {
	if code, ok = errors.AsType[C](err); ok {
		return code, true
	}
	for _, row := range codes {
		if errors.Is(err, row.Err) {
			return row.Code, true
		}
	}
	return 0, false
}
