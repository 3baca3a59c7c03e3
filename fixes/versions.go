package fixes

import (
	"slices"

	"github.com/statemend/statemend/aks"
	"github.com/statemend/statemend/state"
)

// A versioned is a control plane or a pool, with the version that it runs and
// the one that the program declares. Either is zero if it is not known.
type versioned struct {
	outlook
	field             aks.Field
	running, declared aks.Version
}

func versionsOf(v outlook) versioned {
	field, current := aks.ClusterVersion, aks.RunningClusterVersion
	if v.IsPool {
		field, current = aks.PoolVersion, aks.RunningVersion
	}
	running, ok := aks.ParseVersion(v.actual.Text(current))
	if !ok {
		running, _ = aks.ParseVersion(v.actual.Text(field))
	}
	declared, _ := aks.ParseVersion(v.Declared().Text(field))
	return versioned{v, field, running, declared}
}

// next is the version after the next run.
func (v versioned) next() aks.Version {
	if v.rises() {
		return v.declared
	}
	return v.running
}

func (v versioned) rises() bool { return v.declared.Compare(v.running) > 0 }

// pin is the edit that declares a version, as precisely as the program does now.
func (v versioned) pin(version aks.Version) ProgramEdit {
	if v.declared.Patch < 0 || v.declared.Major == 0 {
		version.Patch = -1
	}
	return v.declare(v.field, state.ValueOf(version.String()))
}

// A controlPlane's version is set by the cluster's own resource or else by an azapi_update_resource, which runs after it.
type controlPlane struct {
	versioned
	azapi *versioned
}

func (c controlPlane) setter() versioned {
	if c.azapi != nil {
		return *c.azapi
	}
	return c.versioned
}

func (p Pass) controlPlaneOf(cluster *aks.Cluster) controlPlane {
	plane := controlPlane{versioned: versionsOf(p.outlookOf(cluster.Object))}
	for _, o := range slices.Concat(cluster.Updates, cluster.Planned) {
		isUpdate := o.Step == nil || o.Step.Type == aks.AzAPIUpdate
		if update := versionsOf(p.outlookOf(o)); isUpdate && !o.IsPool && (o.Wanted.Get(update.field).Exists() || o.Outputs.Get(update.field).Exists()) {
			if plane.source == "the state records" && update.running.Compare(plane.running) > 0 {
				plane.running = update.running
			}
			update.running, update.source = plane.running, plane.source
			plane.azapi = &update
		}
	}
	return plane
}

// upgradedFor is the control plane's version by the time that the next run reaches a pool.
func (c controlPlane) upgradedFor(pool versioned) aks.Version {
	if c.azapi == nil || !c.azapi.rises() || pool.Inline {
		return c.next()
	}
	update, _ := state.ParseInstance(c.azapi.Address.Name)
	if pool.Resource == nil || slices.ContainsFunc(pool.Resource.References, func(r state.Reference) bool { return r.To == update.Config() }) {
		return c.azapi.next()
	}
	return c.next()
}
