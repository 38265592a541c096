package main

import (
	"strings"

	"vitro/internal/api/gluegen"
)

// plainTypes lists by Go type the C types that reach a Go function unchanged.
var plainTypes = map[string][]string{
	"int32":          {"cl_int"},
	"uint32":         {"cl_uint"},
	"uint64":         {"size_t"},
	"uintptr":        {"cl_platform_id", "cl_device_id", "cl_context", "cl_command_queue", "cl_mem", "cl_GLsync"},
	"unsafe.Pointer": {"void*", "const void*", "cl_image_format*", "const cl_image_format*", "const cl_image_desc*"},
	"*byte":          {"const char*"},
	"**byte":         {"const char**", "const unsigned char**"},
	"*int32":         {"cl_int*"},
	"*uint32":        {"cl_uint*"},
	"*uint64":        {"cl_ulong*", "size_t*", "const size_t*", "const intptr_t*"},
	"*uintptr":       {"cl_device_id*", "cl_kernel*", "cl_event*", "void**", "const void**"},
}

// objectTypes are the handles that the glue looks up. Each has a table, named
// by its plural, and a list type of that name: a count and an array.
var objectTypes = []struct{ name, c, invalid string }{
	{"device", "cl_device_id", "INVALID_DEVICE"},
	{"context", "cl_context", "INVALID_CONTEXT"},
	{"queue", "cl_command_queue", "INVALID_COMMAND_QUEUE"},
	{"mem", "cl_mem", "INVALID_MEM_OBJECT"},
	{"sampler", "cl_sampler", "INVALID_SAMPLER"},
	{"program", "cl_program", "INVALID_PROGRAM"},
	{"kernel", "cl_kernel", "INVALID_KERNEL"},
	{"event", "cl_event", "INVALID_EVENT"},
	{"commandBuffer", "void*", "INVALID_COMMAND_BUFFER_KHR"},
}

// callbackTypes are function types that opencl.c declares. Each comes with user data.
var callbackTypes = []string{
	"context_notify", "context_callback", "mem_callback", "program_callback", "event_callback", "svm_callback", "native_kernel",
}

func convert(c, goTypes, expression string) gluegen.Type {
	return gluegen.Type{C: strings.Split(c, ", "), Go: strings.Split(goTypes, ", "), Convert: expression}
}

func types() map[string]gluegen.Type {
	all := map[string]gluegen.Type{
		"cl_bool":       convert("cl_bool", "uint32", "$0 != 0"),
		"address":       convert("void*", "uintptr", ""),
		"const address": convert("const void*", "uintptr", ""),
		"properties":    convert("const cl_properties*", "*uint64", ""),
		"answer":        convert("size_t, void*, size_t*", "uint64, unsafe.Pointer, *uint64", "answer{$0, $1, $2}"),
		"query":         convert("cl_uint, size_t, void*, size_t*", "uint32, uint64, unsafe.Pointer, *uint64", "$0, answer{$1, $2, $3}"),
		"order":         convert("cl_uint, const cl_event*, cl_event*", "uint32, *uintptr, *uintptr", "order{command: cl.COMMAND_$:, waits: handleList{$0, $1}, event: $2}"),
		"recorder":      convert("cl_command_queue, const cl_properties*", "uintptr, *uint64", "recorder{$0, $1}"),
		"sync points":   convert("cl_uint, const cl_uint*, cl_uint*, void**", "uint32, *uint32, *uint32, *uintptr", "syncPoints{$0, $1, $2, $3}"),
		"flags":         convert("cl_bitfield", "uint64", ""),
		"value":         convert("size_t, const void*", "uint64, unsafe.Pointer", "$0, $1"),
		"handed out":    convert("cl_uint, cl_device_id*, cl_uint*", "uint32, *uintptr, *uint32", "$0, $1, $2"),
		"range":         convert("cl_uint, const size_t*, const size_t*, const size_t*", "uint32, *uint64, *uint64, *uint64", "$0, $1, $2, $3"),
		"triple":        convert("const size_t*", "*uint64", ""),
		"image":         {C: []string{"cl_mem"}, Go: []string{"uintptr"}, Convert: "lookUpImage($0)", Invalid: "INVALID_MEM_OBJECT"},
		"rectangles": convert("const size_t*, const size_t*, const size_t*, size_t, size_t, size_t, size_t",
			"*uint64, *uint64, *uint64, uint64, uint64, uint64, uint64", "rectangle{$0, $2, $3, $4}, rectangle{$1, $2, $5, $6}"),
	}
	for goType, names := range plainTypes {
		for _, name := range names {
			all[name] = convert(name, goType, "")
		}
	}
	for _, o := range objectTypes {
		t := convert(o.c, "uintptr", o.name+"s.Lookup($0)")
		t.Invalid = o.invalid
		all[o.name] = t
		list := convert("cl_uint, const "+o.c+"*", "uint32, *uintptr", "handleList{$0, $1}")
		list.Show = showList
		all[o.name+"s"] = list
	}
	for _, name := range callbackTypes {
		all[name] = convert(name+"*, void*", "uintptr, uintptr", "callback{glue.Func($0), $1}")
	}
	gluegen.SetShow(all, shows)
	return all
}

func results() map[string]gluegen.Result {
	all := map[string]gluegen.Result{
		"":        {C: "cl_int"},
		"void":    {C: "void"},
		"address": {C: "void*", Value: true},
	}
	for _, c := range []string{"void*", "cl_context", "cl_command_queue", "cl_mem", "cl_sampler", "cl_program", "cl_kernel", "cl_event"} {
		all[c] = gluegen.Result{C: c, Value: true, Report: "cl_int*"}
	}
	return all
}
