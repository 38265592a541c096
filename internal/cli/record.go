package cli

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"vitro/internal/progress"
	"vitro/internal/settings"
	"vitro/internal/spawn"
)

// A recording is how every tool's records get from the program to the command: a setting names a new
// folder, each process writes there in a way that outlives it, and the command reads that.
type recording struct {
	setting *settings.Setting[string]
	// watch, if not nil, is called now and then while the program runs, on another goroutine.
	watch func(folder string)
	// finish is called once the program has ended, and watch with it. The folder is then removed.
	finish func(folder string) error
}

// watchInterval is how long a record may wait to be looked at.
const watchInterval = 100 * time.Millisecond

// run runs the program, and sets exit if it started.
func (r recording) run(program *spawn.Program, exit *spawn.Exit) error {
	// A reader of our output that goes away must end neither the program nor the saving of files.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return inNewFolder(r.setting, func(folder string) error {
		stop := r.startWatching(folder)
		err := runWithProgress(program, exit)
		if stop(); err != nil {
			return err
		}
		return r.finish(folder)
	})
}

// startWatching starts a goroutine, which has ended when stop returns.
func (r recording) startWatching(folder string) (stop func()) {
	if r.watch == nil {
		return func() {}
	}
	ended := make(chan struct{})
	go func() {
		for {
			select {
			case ended <- struct{}{}:
				return
			case <-time.After(watchInterval):
				r.watch(folder)
			}
		}
	}()
	return func() { <-ended }
}

// runWithProgress runs a program as a child and, on a terminal, tells of its builds and launches if it takes long.
func runWithProgress(program *spawn.Program, exit *spawn.Exit) error {
	run := func() (err error) {
		*exit, err = program.Run()
		return err
	}
	if !progress.Wanted() || settings.ProgressDir.Get() != "" { // an enclosing command tells already
		return run()
	}
	return inNewFolder(settings.ProgressDir, func(folder string) error {
		follower := progress.Follower{Folder: folder}
		defer progress.Show(follower.State)()
		return run()
	})
}

// inNewFolder has a setting name a temporary folder for as long as f runs.
func inNewFolder(setting *settings.Setting[string], f func(folder string) error) (err error) {
	folder, err := os.MkdirTemp("", "vitro-records-")
	if err != nil {
		return fmt.Errorf("set TMPDIR to a folder that can hold the tool's records: %w", err)
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	if err := exportFolder(setting, folder); err != nil {
		return err
	}
	return f(folder)
}
