// Computes in two goroutines, for 0.8 s of CPU time in all.
package main

import (
	"sync"
	"syscall"
)

var results [2]float64

//go:noinline
func relax(x float64) float64 {
	for i := 0; i < 2000000; i++ {
		x *= 1.0000001
	}
	return x
}

//go:noinline
func solve(index int, done *sync.WaitGroup) {
	var usage syscall.Rusage
	for usage.Utime.Nano() < 8e8 {
		results[index] = relax(1)
		syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	}
	done.Done()
}

func main() {
	var done sync.WaitGroup
	done.Add(len(results))
	for index := range results {
		go solve(index, &done)
	}
	done.Wait()
}
