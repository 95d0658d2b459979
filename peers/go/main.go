// Command peers times limbsmith's Go beside other libraries, and prints a Markdown table.
// docs/go.md gives the commands. The build tag purego turns off all assembly.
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
	// A batch is long enough to hide the clock, and short enough that most batches see no interrupt.
	productsInBatch = 1000
	keysInBatch     = 8
)

// A workload runs a chain of n dependent operations.
type workload func(n int)

// A contest is two operations, each ours and then a peer's.
type contest struct {
	field, peer string
	workloads   [4]workload
}

// nanoseconds returns the 5th percentile of the time of one operation. The workloads take turns.
func nanoseconds(workloads [4]workload, batch int) (times [4]float64) {
	var samples [4][]float64
	for range rounds {
		for i, run := range workloads {
			run(batch / 8)
			start := time.Now()
			run(batch)
			samples[i] = append(samples[i], float64(time.Since(start))/float64(batch))
		}
	}
	for i := range times {
		slices.Sort(samples[i])
		times[i] = samples[i][rounds/20]
	}
	return times
}

// table prints the contests, and returns the geometric mean of their ratios.
func table(first, second string, batch int, all []contest) float64 {
	fmt.Printf("| Nanoseconds | Peer | Our %[1]s | Its %[1]s | Ratio | Our %[2]s | Its %[2]s | Ratio |\n", first, second)
	fmt.Println("|---|---|--:|--:|--:|--:|--:|--:|")
	product := 1.0
	for _, c := range all {
		t := nanoseconds(c.workloads, batch)
		fmt.Printf("| %s | %s | %.1f | %.1f | %.2f | %.1f | %.1f | %.2f |\n",
			c.field, c.peer, t[0], t[1], t[0]/t[1], t[2], t[3], t[2]/t[3])
		product *= t[0] / t[1] * t[2] / t[3]
	}
	return math.Pow(product, 0.5/float64(len(all)))
}

func main() {
	mean := table("mul", "square", productsInBatch, contests())
	fmt.Printf("\nThe geometric mean of the ratios is %.2f.\n\n", mean)
	table("public key", "agreement", keysInBatch, []contest{keys()})
}
