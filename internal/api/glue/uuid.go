package glue

import (
	"crypto/sha256"
	"fmt"

	"vitro/internal/device"
)

// UUID returns an identifier that depends on the name alone.
func UUID(name string) [16]byte {
	sum := sha256.Sum256([]byte("Vitro " + name))
	return [16]byte(sum[:])
}

// DriverUUID is the same in every API, for one build of Vitro.
func DriverUUID() [16]byte { return UUID("driver " + DriverVersion()) }

// DeviceUUID is the same in every API and process. The place is the device's
// index among all, followed by ".N" for the Nth part of it.
func DeviceUUID(place string, d device.Device) [16]byte {
	return UUID(fmt.Sprintf("device %s %s", place, d.Info().Name))
}
