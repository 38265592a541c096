// Package show writes the arguments of a C call for people to read. Pointers come
// from the host program, so any may be wild: one that cannot be read is shown as
// its address. That needs a goroutine on which faults panic.
package show

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"unsafe"
)

// Longer lists and texts end in "...".
const (
	maxItems = 16
	maxText  = 200
)

// Value shows a number, an address or a handle. A typed pointer is shown by what
// it leads to: [number] or {Field: value, …}.
func Value[T any](v T) string { return value(reflect.ValueOf(v)) }

func value(v reflect.Value) string {
	switch v.Kind() {
	case reflect.Uintptr:
		return address(uintptr(v.Uint()))
	case reflect.UnsafePointer:
		return address(v.Pointer())
	case reflect.Pointer:
		return pointer(v)
	case reflect.Struct:
		return "{" + strings.Join(fields(v), ", ") + "}"
	case reflect.Array:
		if v.Type().Elem().Kind() == reflect.Uint8 {
			return bytesOrText(v)
		}
		return items(v.Len(), func(i int) string { return value(v.Index(i)) })
	default:
		return fmt.Sprint(v)
	}
}

func address(a uintptr) string {
	if a == 0 {
		return "NULL"
	}
	return "0x" + strconv.FormatUint(uint64(a), 16)
}

// through returns what read makes of the memory at p, or else the address.
func through(p unsafe.Pointer, read func() string) (text string) {
	text = address(uintptr(p))
	if p == nil {
		return text
	}
	defer func() { _ = recover() }()
	return read()
}

func pointer(v reflect.Value) string {
	return through(v.UnsafePointer(), func() string {
		switch target := v.Elem(); target.Kind() {
		case reflect.Uint8, reflect.Pointer: // data of unknown length
			return address(v.Pointer())
		case reflect.Struct:
			return value(target)
		default:
			return "[" + value(target) + "]"
		}
	})
}

// fields leaves out padding and embedded headers, and follows no pointer: it may be one that the call ignored.
func fields(v reflect.Value) []string {
	var shown []string
	for i := range v.NumField() {
		switch f := v.Type().Field(i); {
		case f.Anonymous || !f.IsExported():
		case f.Type.Kind() == reflect.Pointer:
			shown = append(shown, f.Name+": "+address(v.Field(i).Pointer()))
		default:
			shown = append(shown, f.Name+": "+value(v.Field(i)))
		}
	}
	return shown
}

// bytesOrText takes an array for an identifier if it is short, and else for a C string.
func bytesOrText(v reflect.Value) string {
	if v.Len() <= maxItems {
		return fmt.Sprintf("%x", v)
	}
	return quote(unsafe.Slice((*byte)(v.Addr().UnsafePointer()), v.Len()))
}

func items(count int, item func(i int) string) string {
	shown := make([]string, min(count, maxItems))
	for i := range shown {
		shown[i] = item(i)
	}
	if count > maxItems {
		shown = append(shown, "...")
	}
	return "[" + strings.Join(shown, ", ") + "]"
}

// List shows an array.
func List[T any](count uint32, first *T) string {
	return through(unsafe.Pointer(first), func() string {
		return items(int(count), func(i int) string { return value(reflect.ValueOf(&unsafe.Slice(first, i+1)[i]).Elem()) })
	})
}

// Counted shows an array whose length the call has stored, or may lower from room.
func Counted[T any](room uint32, count *uint32, first *T) string {
	return through(unsafe.Pointer(first), func() string {
		if count != nil {
			room = min(room, *count)
		}
		return List(room, first)
	})
}

// Properties shows a list of keys and values that ends with a zero key.
func Properties(first *uint64, name func(key uint32) string) string {
	return through(unsafe.Pointer(first), func() string {
		list, pairs := unsafe.Slice(first, 2*(maxItems+1)), 0
		for pairs <= maxItems && list[2*pairs] != 0 {
			pairs++
		}
		return items(pairs, func(i int) string { return fmt.Sprintf("%s: %#x", name(uint32(list[2*i])), list[2*i+1]) })
	})
}

// Text shows a C string.
func Text(first *byte) string {
	return through(unsafe.Pointer(first), func() string { return quote(unsafe.Slice(first, maxText+1)) })
}

// quote reads no further than the first zero.
func quote(room []byte) string {
	n := 0
	for n < len(room) && room[n] != 0 {
		n++
	}
	if n > maxText {
		return strconv.Quote(string(room[:maxText])) + "..."
	}
	return strconv.Quote(string(room[:n]))
}

// Bytes shows data of an unknown type: as a number if it has the size of one,
// as text if it looks like a C string, and else by its address.
func Bytes(size uint64, p unsafe.Pointer) string {
	return through(p, func() string {
		data := unsafe.Slice((*byte)(p), min(size, maxText+1))
		if size == 1 || size == 2 || size == 4 || size == 8 {
			var number uint64
			for i, b := range data {
				number |= uint64(b) << (8 * i)
			}
			return fmt.Sprintf("[%#x]", number)
		}
		if isText(data) {
			return quote(data)
		}
		return address(uintptr(p))
	})
}

func isText(data []byte) bool {
	for i, b := range data {
		if b == 0 {
			return i > 1
		}
		if b > '~' || b < ' ' && b != '\n' && b != '\t' {
			return false
		}
	}
	return len(data) > maxText
}

// Answer is Bytes for a buffer of the given room, of which the call may have stored how much it used.
func Answer(room uint64, p unsafe.Pointer, used *uint64) string {
	return through(p, func() string {
		if used != nil {
			room = min(room, *used)
		}
		return Bytes(room, p)
	})
}

// A Constant is a number that an API's headers name.
type Constant struct {
	Name  string
	Value int64
}

// Enum shows the first of the constants that has the value, or else the number.
func Enum(constants []Constant, v int64) string {
	for _, c := range constants {
		if c.Value == v {
			return c.Name
		}
	}
	if v < 0 {
		return strconv.FormatInt(v, 10)
	}
	return fmt.Sprintf("%#x", v)
}

// Flags shows bits by the constants that make them up, earlier ones first.
func Flags(constants []Constant, bits uint64) string {
	var shown []string
	for _, c := range constants {
		if mask := uint64(c.Value); bits&mask == mask {
			shown, bits = append(shown, c.Name), bits&^mask
		}
	}
	if bits != 0 || shown == nil {
		shown = append(shown, fmt.Sprintf("%#x", bits))
	}
	return strings.Join(shown, "|")
}
