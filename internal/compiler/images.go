package compiler

import "vitro/internal/compiler/images"

// BindImages derives the program that runs a kernel on images of some formats, with
// some samplers. Its kernel has the further parameters that images.Bind adds.
func BindImages(p *Program, kernel string, bindings []images.Binding) (*Program, error) {
	return Derive(p, kernel, func(d *Draft) error {
		d.original = d.Kernel // whatever parameters it ends with are the right ones
		return images.Bind(d.Kernel, bindings)
	})
}
