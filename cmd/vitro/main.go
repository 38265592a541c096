// Vitro runs OpenCL programs on the Vitro driver, and shows what their kernels did.
package main

import (
	"os"

	"vitro/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
