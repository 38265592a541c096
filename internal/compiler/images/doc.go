// Package images says what an image is, and compiles the functions that use one.
//
// An image is linear memory and a Layout. A kernel's image parameter is the
// address of the first pixel, and the image functions become code in three steps:
//
//  1. A front end emits them as built-ins that know nothing of formats.
//  2. Bind, at a launch, fixes each one's format and sampler from the arguments,
//     and gives the kernel further parameters for the sizes and pitches. What is
//     left is one instruction for each Access.
//  3. Expand replaces those with loads, stores and arithmetic, which are
//     vectorized or lowered to PTX like any others.
package images
