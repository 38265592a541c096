// Command gohost has a Go runtime of its own beside Vitro's, and needs its signals.
package main

// void work_and_fault(void);
import "C"

import (
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"sync/atomic"
	"syscall"
)

var nowhere *int

func main() {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGUSR1)
	C.work_and_fault()

	var spinning atomic.Bool
	go func() {
		for spinning.Store(true); ; {
		}
	}()
	for !spinning.Load() {
		runtime.Gosched()
	}
	runtime.GC() // only a signal stops that loop

	if err := syscall.Kill(os.Getpid(), syscall.SIGUSR1); err != nil {
		panic(err)
	}
	fmt.Println(<-signals)
	defer func() { fmt.Println(recover()) }()
	*nowhere = 1
}
