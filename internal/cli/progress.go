package cli

import (
	"errors"
	"os"

	"vitro/internal/progress"
	"vitro/internal/settings"
	"vitro/internal/spawn"
)

// runWithProgress runs a program as a child and, on a terminal, tells of its builds and launches if it takes long.
func runWithProgress(program *spawn.Program) (exit spawn.Exit, err error) {
	if !progress.Wanted() || settings.ProgressDir.Get() != "" { // an enclosing command tells already
		return program.Run()
	}
	folder, err := os.MkdirTemp("", "vitro-progress-")
	if err != nil {
		return exit, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	if err := exportFolder(settings.ProgressDir.Row, folder); err != nil {
		return exit, err
	}
	follower := progress.Follower{Folder: folder}
	defer progress.Show(follower.State)()
	return program.Run()
}
