package compiler

import (
	"vitro/internal/compiler/ir"
	"vitro/internal/room"
)

// Bytes of working memory for each byte of input, beside the IR's values, which count themselves.
const (
	roomToReadIL     = 16 // an instruction of two words gets a record, and often an entry in a map
	roomToReadBinary = 4
	roomToPrintData  = 10 // two digits, in a buffer that grows and is then copied
)

// refuse is for defer: it turns a lack of room into a *BuildError.
func refuse(err *error) {
	switch cause := recover().(type) {
	case nil:
	case *room.Error:
		*err = failure("", cause)
	default:
		panic(cause)
	}
}

// textOf prints a module, if there is room for its variables' contents.
func textOf(m *ir.Module) string {
	defer room.MustReserve(roomToPrintData * m.InitialBytes())()
	return m.String()
}
