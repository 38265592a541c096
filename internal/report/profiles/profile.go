// Package profiles is the file format of 'vitro profile', what follows from a profile, and its text view.
package profiles

import "vitro/internal/report"

// Read reads a saved profile.
func Read(path string) (*report.Profile, error) { return report.ReadProfile(path) }
