package llvmtext

import (
	"strings"

	"vitro/internal/compiler/ir"
)

// attributes is what the IR keeps of the words around a type, name or value.
type attributes struct {
	flags    ir.Flags
	align    uint32
	byValue  int64 // the bytes of a parameter that has FlagByValue
	space    ir.Space
	group    string // the text of the attribute group
	internal bool
	weak     bool
	external bool
	constant bool
	kernel   bool
}

const maxAlign = 1 << 28

// attributes reads words up to the next type, value or mark. It skips those
// that it does not know, as each version of LLVM brings more.
func (r *reader) attributes() (a attributes) {
	for r.tok != "" && !isMark(r.tok[0]) && !startsType(r.tok) && !startsValue(r.tok) && r.tok[0] != '!' {
		if r.tok == "addrspace" {
			a.space = r.addressSpace()
			continue
		}
		r.attribute(&a, r.next())
	}
	return a
}

func (r *reader) attribute(a *attributes, word string) {
	switch word {
	case "align":
		a.align = uint32(r.number(maxAlign))
	case "byval":
		r.expect("(")
		a.flags, a.byValue = a.flags|ir.FlagByValue, r.typ().stride()
		r.expect(")")
	case "internal", "private":
		a.internal = true
	case "weak", "weak_odr", "linkonce", "linkonce_odr", "common", "available_externally":
		a.weak = true
	case "external", "extern_weak":
		a.external = true
	case "constant":
		a.constant = true
	case "spir_kernel":
		a.kernel = true
	case "alias", "ifunc":
		r.unsupported("the attribute " + word)
	default:
		flag, _ := flagOf(word)
		a.flags |= flag
		if word[0] == '#' {
			a.group = r.groups[word]
		}
		if r.skipGroup(); word[0] == '"' && r.accept("=") {
			r.next()
		}
	}
}

// flagOf also knows the words that the IR has no use for.
func flagOf(word string) (flag ir.Flags, ok bool) {
	switch word {
	case "nsw":
		return ir.FlagNoSignedWrap, true
	case "nuw":
		return ir.FlagNoUnsignedWrap, true
	case "volatile":
		return ir.FlagVolatile, true
	case "noalias":
		return ir.FlagRestrict, true
	case "fast":
		return ir.FlagFast | ir.FlagContract, true
	case "afn":
		return ir.FlagFast, true
	case "contract":
		return ir.FlagContract, true
	case "exact", "disjoint", "nneg", "samesign", "inbounds", "nusw", "weak", "nnan", "ninf", "nsz", "arcp", "reassoc":
		return 0, true
	}
	return 0, false
}

// flags reads the words that qualify an instruction.
func (r *reader) flags() (flags ir.Flags) {
	for {
		flag, ok := flagOf(r.tok)
		if !ok {
			return flags
		}
		flags |= flag
		r.next()
	}
}

// flagsFor keeps the flags that mean something on op.
func flagsFor(op ir.Op, flags ir.Flags) ir.Flags {
	switch {
	case op == ir.OpAdd || op == ir.OpSub || op == ir.OpMul || op == ir.OpShl:
		return flags & (ir.FlagNoSignedWrap | ir.FlagNoUnsignedWrap)
	case op == ir.OpTrunc:
		return flags & ir.FlagNoSignedWrap
	case op == ir.OpFAdd || op == ir.OpFSub || op == ir.OpFMul:
		return flags & (ir.FlagFast | ir.FlagContract)
	case op >= ir.OpFDiv && op <= ir.OpRoundEven, op == ir.OpFCmp, op == ir.OpCall, op == ir.OpBuiltin:
		return flags & ir.FlagFast
	}
	return 0
}

// attachment returns the node that text attaches under a name such as "!dbg".
func attachment(text, name string) string {
	for {
		_, rest, ok := strings.Cut(text, name)
		if !ok {
			return ""
		}
		if text = rest; strings.HasPrefix(rest, " !") {
			var s scanner
			s.start(rest)
			return s.tok
		}
	}
}
