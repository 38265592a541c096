package cli

import (
	"errors"
	"os"
	"path/filepath"

	"vitro/internal/settings"
)

// Flags reach the driver, in the program and its children, as settings in the environment.

// export sets a setting, unless its flag was left out.
func export[T comparable](setting *settings.Setting[T], value string) error {
	if value == "" {
		return nil
	}
	return os.Setenv(setting.Name, value)
}

// exportSwitch sets a setting either way, since the environment may have it from an outer command.
func exportSwitch(setting *settings.Setting[string], on bool) error {
	if on {
		return export(setting, "1")
	}
	return export(setting, "0")
}

// exportFolder exports a folder by a path that holds in any working folder.
func exportFolder(setting *settings.Setting[string], path string) error {
	if path == "" {
		return nil
	}
	if _, err := os.Stat(path + "/"); err != nil {
		return err
	}
	path, err := filepath.Abs(path)
	return errors.Join(err, export(setting, path))
}
