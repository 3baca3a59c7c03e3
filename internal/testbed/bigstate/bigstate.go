// Package bigstate writes large, healthy states for benchmarks. They are
// deterministic, laid out as the engines lay them out, and streamed, so their
// size costs no memory.
//
//	size := bigstate.Size{Resources: 10_000}
//	err := size.WritePulumi(file)    // about 10 KB a resource
//	err = size.WriteTerraform(other) // about 2.8 KB a resource
//
//	err = size.Populate(sim)                // the clusters exist in Azure,
//	err = sim.Delete(bigstate.ClusterID(0)) // but for one
//
// Resources come in platforms: a resource group, a cluster with its inline
// system pool, six standalone pools, and Kubernetes objects for the rest. The
// engines remove a platform's cluster and its dependants with
//
//	pulumi state delete --target-dependents ClusterURN(0)
//	terraform state rm Module(0)
package bigstate

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/statemend/statemend/internal/armsim"
)

type object = armsim.Object

const pools = 6

// Size says how much to generate.
type Size struct {
	// Resources is the exact number of resources; the last platform is cut short.
	Resources int
	// PerPlatform is at least 10, and 100 by default. Setting it to Resources
	// makes nearly everything depend on one cluster.
	PerPlatform int
}

func (s Size) perPlatform() int { return max(cmp.Or(s.PerPlatform, 100), 10) }

// Platforms is the number of platforms, counting one that is cut short.
func (s Size) Platforms() int { return (s.Resources + s.perPlatform() - 1) / s.perPlatform() }

// ClusterID returns the ARM id of a platform's cluster.
func ClusterID(platform int) string {
	return armsim.ClusterID(groupName(platform), clusterName(platform))
}

func groupName(platform int) string   { return fmt.Sprint("rg-", platform) }
func clusterName(platform int) string { return fmt.Sprint("aks-", platform) }
func poolName(n int) string           { return fmt.Sprint("pool", n) }

// Populate creates every platform's cluster and pools in the simulator.
func (s Size) Populate(sim *armsim.Server) error {
	for p := range s.Platforms() {
		err := errors.Join(
			sim.Put(ClusterID(p), object{"location": "westeurope", "properties": clusterFields(p)}),
			sim.Edit(ClusterID(p), object{"fqdn": fqdn(p)}))
		for n := range pools {
			err = errors.Join(err, sim.PutPool(ClusterID(p), poolName(n), poolFields()))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func fqdn(platform int) string { return clusterName(platform) + ".hcp.westeurope.example.test" }

func clusterFields(platform int) object {
	return object{
		"dnsPrefix": clusterName(platform), "kubernetesVersion": "1.26",
		"agentPoolProfiles": []object{{
			"name": "system", "mode": "System", "vmSize": "Standard_D2s_v5", "count": 2, "type": "VirtualMachineScaleSets",
		}},
	}
}

func poolFields() object {
	return object{
		"mode": "User", "vmSize": "Standard_D4s_v5", "count": 2, "enableAutoScaling": true, "minCount": 1, "maxCount": 5,
		"maxPods": 110, "osType": "Linux", "osSKU": "Ubuntu", "osDiskSizeGB": 128, "type": "VirtualMachineScaleSets",
	}
}

// noise is hex that compresses as badly as real hashes and settings do.
func noise(length int, seed ...any) string {
	sum := sha256.Sum256(fmt.Append(nil, seed...))
	return hex.EncodeToString(sum[:])[:length]
}

func uuid(seed string) string {
	n := noise(32, seed)
	return n[:8] + "-" + n[8:12] + "-" + n[12:16] + "-" + n[16:20] + "-" + n[20:]
}

func labels(n int, seed string) object {
	all := object{}
	for i := range n {
		all[fmt.Sprint("example.com/label-", i)] = noise(24, seed, i)
	}
	return all
}

// stream is the first n values of a sequence, as a JSON array.
type stream[T any] struct {
	values iter.Seq[T]
	n      int
}

func (s stream[T]) MarshalJSONTo(enc *jsontext.Encoder) error {
	if err := enc.WriteToken(jsontext.BeginArray); err != nil {
		return err
	}
	for value := range s.values {
		if s.n--; s.n < 0 {
			break
		}
		if err := json.MarshalEncode(enc, value); err != nil {
			return err
		}
	}
	return enc.WriteToken(jsontext.EndArray)
}

func write(w io.Writer, document any, indent string) error {
	buffered := bufio.NewWriterSize(w, 1<<16)
	if err := json.MarshalEncode(jsontext.NewEncoder(buffered, jsontext.WithIndent(indent), json.Deterministic(true)), document); err != nil {
		return err
	}
	return buffered.Flush()
}
