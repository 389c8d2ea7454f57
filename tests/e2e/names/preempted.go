// A goroutine that never yields, and that Go preempts with a signal whenever it has lost its core.
package main

// #include <time.h>
import "C"

import "runtime"

var result = 1.0

//go:noinline
func relax() {
	for {
		result *= 1.0000001
	}
}

func main() {
	runtime.GOMAXPROCS(2)
	go relax()
	for C.clock() < C.CLOCKS_PER_SEC/2 {
		runtime.GC()
	}
}
