package bigstate_test

import (
	"bytes"
	"io"
	"testing"

	"github.com/statemend/statemend/internal/armsim"
	"github.com/statemend/statemend/internal/testbed/bigstate"
)

func generate(t *testing.T, write func(io.Writer) error) []byte {
	t.Helper()
	var state bytes.Buffer
	if err := write(&state); err != nil {
		t.Fatal(err)
	}
	return state.Bytes()
}

func TestStatesAreDeterministicAndOfRealisticSize(t *testing.T) {
	size := bigstate.Size{Resources: 250}
	for _, engine := range []struct {
		write       func(io.Writer) error
		marker      string
		perResource int
	}{{size.WritePulumi, `"urn": `, 10_000}, {size.WriteTerraform, `"mode": "managed"`, 2800}} {
		state := generate(t, engine.write)
		if !bytes.Equal(state, generate(t, engine.write)) {
			t.Error("two runs differ")
		}
		if n := bytes.Count(state, []byte(engine.marker)); n != size.Resources {
			t.Errorf("%d resources, want %d", n, size.Resources)
		}
		if got := len(state) / size.Resources; got < engine.perResource*9/10 || got > engine.perResource*11/10 {
			t.Errorf("%d bytes a resource, want about %d", got, engine.perResource)
		}
	}
}

func TestPopulateCreatesTheLastPlatform(t *testing.T) {
	sim := armsim.New(t)
	if err := (bigstate.Size{Resources: 250}).Populate(sim); err != nil {
		t.Fatal(err)
	}
	if _, err := sim.Get(armsim.PoolID(bigstate.ClusterID(2), "pool5")); err != nil {
		t.Error(err)
	}
}
