package explain_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// BenchmarkRead reads a pipeline's log: a build's chatter, a plan and an apply's progress.
func BenchmarkRead(b *testing.B) {
	plan := string(must(os.ReadFile(casesDir + "terraform/06-cluster-replace/plan.txt")))
	var text strings.Builder
	for i := 0; text.Len() < 2<<20; i++ {
		text.WriteString(strings.ReplaceAll(plan, ".main", fmt.Sprint(".main", i)))
		for j := range 100 {
			fmt.Fprintf(&text, "[INFO] Downloaded library-%d.%d.jar from the mirror (%d kB at 2.1 MB/s)\n", i, j, j)
			fmt.Fprintf(&text, "\x1b[1mmodule.aks.%sp%d: Still creating... [%ds elapsed]\x1b[0m\n", tfPool, i, j)
		}
	}
	for name, end := range map[string]string{"failed": terraformError(tfCluster, "NodePoolMcVersionIncompatible"), "no error": ""} {
		log := strings.ReplaceAll(text.String()+end, "\n", "\n2026-01-02T03:04:05.1234567Z ")
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(log)))
			for b.Loop() {
				read(log)
			}
		})
	}
}
