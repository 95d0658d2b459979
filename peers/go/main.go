// Command peers times limbsmith's Go beside other libraries, and prints a Markdown table.
// docs/go.md gives the commands. The build tag purego turns off the assembly of both peers.
package main

import (
	"fmt"
	"math"
	"slices"
	"time"
)

//go:generate limbsmith build

const (
	rounds = 300
	// batch is long enough to hide the clock, and short enough that most batches see no interrupt.
	batch = 1000
)

// A workload runs a chain of n dependent operations.
type workload func(n int)

// A contest is a multiplication and a squaring, each ours and then a peer's.
type contest struct {
	field, peer string
	workloads   [4]workload
}

// nanoseconds returns the 5th percentile of the time of one operation. The workloads take turns.
func nanoseconds(workloads [4]workload) (times [4]float64) {
	var samples [4][]float64
	for range rounds {
		for i, run := range workloads {
			run(batch / 8)
			start := time.Now()
			run(batch)
			samples[i] = append(samples[i], float64(time.Since(start))/batch)
		}
	}
	for i := range times {
		slices.Sort(samples[i])
		times[i] = samples[i][rounds/20]
	}
	return times
}

func main() {
	fmt.Println("| Nanoseconds | Peer | Our mul | Its mul | Ratio | Our square | Its square | Ratio |")
	fmt.Println("|---|---|--:|--:|--:|--:|--:|--:|")
	all, product := contests(), 1.0
	for _, c := range all {
		t := nanoseconds(c.workloads)
		fmt.Printf("| %s | %s | %.1f | %.1f | %.2f | %.1f | %.1f | %.2f |\n",
			c.field, c.peer, t[0], t[1], t[0]/t[1], t[2], t[3], t[2]/t[3])
		product *= t[0] / t[1] * t[2] / t[3]
	}
	fmt.Printf("\nThe geometric mean of the ratios is %.2f.\n", math.Pow(product, 0.5/float64(len(all))))
}
