package journal

import "vitro/internal/atomicfile"

// Publish writes a file that other processes see whole or not at all.
func Publish(path string, data []byte) error { return atomicfile.Write(path, data) }
