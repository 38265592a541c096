package ir

import "fmt"

// SourceError is a fault of the user's program. It reads as clang's diagnostics do.
type SourceError struct {
	Pos     *Pos // nil if unknown
	Message string
}

// Errorf returns a *SourceError.
func Errorf(pos *Pos, format string, args ...any) error {
	return &SourceError{pos, fmt.Sprintf(format, args...)}
}

func (e *SourceError) Error() string {
	switch {
	case e.Pos == nil:
		return "error: " + e.Message
	case e.Pos.Column == 0:
		return fmt.Sprintf("%s:%d: error: %s", e.Pos.File(), e.Pos.Line, e.Message)
	}
	return fmt.Sprintf("%s:%d:%d: error: %s", e.Pos.File(), e.Pos.Line, e.Pos.Column, e.Message)
}
