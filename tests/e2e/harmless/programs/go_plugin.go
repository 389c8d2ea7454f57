// A library that brings Go's runtime, and its signal handlers, into a C program.
package main

import "C"
import (
	"runtime"
	"syscall"
)

var nowhere *C.int

// Recover returns 1 by way of a fault.
//
//export Recover
func Recover() (result C.int) {
	defer func() {
		if recover() != nil {
			result = 1
		}
	}()
	return *nowhere
}

func count() bool {
	sum := 0
	syscall.Tgkill(syscall.Getpid(), syscall.Gettid(), syscall.SIGUSR1)
	for i := 0; i < 2000000; i++ {
		sum += i & 1
	}
	return sum == 1000000
}

// Work returns 1 after goroutines have computed, faulted, been preempted and met SIGUSR1.
//
//export Work
func Work() C.int {
	results := make(chan bool)
	go func() { results <- count() && Recover() == 1 }()
	go func() { runtime.GC(); results <- true }()
	if count() && <-results && <-results {
		return 1
	}
	return 0
}

func main() {}
