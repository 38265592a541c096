// Package report holds what the results of all tools share: whose they are, where they are written, how
// saved ones are read, and how they look on a terminal. Each format, with its views, is a package below this one.
package report

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"
)

// A Process is one that used the driver.
type Process struct {
	PID  int  `json:"pid"`
	Rank *int `json:"rank,omitempty"` // nil outside MPI
}

// rankVariables are those in which MPI launchers put a process's rank, the most specific first.
var rankVariables = []string{
	"OMPI_COMM_WORLD_RANK", "MV2_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "PALS_RANKID", "SLURM_PROCID",
}

// CurrentProcess describes this process, whose environment getenv reads.
func CurrentProcess(getenv func(string) string) Process {
	p := Process{PID: os.Getpid()}
	for _, name := range rankVariables {
		rank, err := strconv.Atoi(getenv(name))
		// Slurm calls a batch script rank 0 too, though it is no part of a parallel step.
		batchScript := name == "SLURM_PROCID" && rank == 0 && getenv("SLURM_STEP_ID") == ""
		if err == nil && rank >= 0 && !batchScript {
			p.Rank = &rank
			break
		}
	}
	return p
}

// First returns the process after which the files of several are named.
func First(processes []Process) Process {
	if len(processes) == 0 {
		return Process{}
	}
	return processes[0]
}

// RankOrZero returns the rank, taking a process outside MPI for rank 0.
func (p Process) RankOrZero() int {
	if p.Rank == nil {
		return 0
	}
	return *p.Rank
}

// Compare orders processes by rank, and then by id.
func (p Process) Compare(other Process) int {
	return cmp.Or(cmp.Compare(p.RankOrZero(), other.RankOrZero()), cmp.Compare(p.PID, other.PID))
}

// Name is what users know the process by. The processes of one rank share it.
func (p Process) Name() string {
	if p.Rank != nil {
		return fmt.Sprint("rank ", *p.Rank)
	}
	return fmt.Sprint("process ", p.PID)
}

// A Program is a source text with a set of build options.
type Program struct {
	ID      string `json:"program"`        // from a hash of the source
	File    string `json:"file,omitempty"` // a file with the same text, if one was found
	Options string `json:"options"`
}

// Describe names the program and its options.
func (p Program) Describe() string {
	options := strings.Join(strings.Fields(p.Options), " ")
	return strings.TrimSpace(cmp.Or(p.File, "program "+p.ID) + " " + options)
}
