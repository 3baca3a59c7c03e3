package guard

import (
	"fmt"
	"slices"

	"github.com/statemend/statemend/aks"
	"github.com/statemend/statemend/fixes"
	"github.com/statemend/statemend/state"
)

func immutableField() Rule {
	return Rule{
		Name: "immutable-field", Title: "an update changes a field that a pool keeps for life, without a rotation", check: eachPool(checkImmutable),
		Signatures: []fixes.Signature{
			{Pattern: `changing property '?[\w.]*\b(vmSize|maxPods|os\w+|\w+SubnetID|availabilityZones|scaleSet\w+|spotMaxPrice|enable\w+|\w+Config|gpu\w+)\b`,
				Cause: "The program changes a field that is fixed at creation: undo that, and move to a new pool.", Cure: fixes.CureProgram},
		},
	}
}

// immutableFields are the fields that only a new pool can have another value for.
func (p pool) immutableFields() []aks.Field {
	fields := []aks.Field{
		aks.VMSize, aks.MaxPods, "osDiskSizeGB", "osDiskType", "kubeletDiskType", "vnetSubnetID", "podSubnetID", "availabilityZones",
		"enableEncryptionAtHost", "enableNodePublicIP", "enableUltraSSD", "kubeletConfig", "linuxOSConfig",
	}
	switch {
	case p.isDefault():
		return append(fields, "enableFIPS", "snapshotID", "onlyCriticalAddonsEnabled", aks.Name)
	case p.Provider.WrapsAzureRM():
		return append(fields, "enableFIPS", "snapshotID")
	}
	return append(fields, aks.OSType, aks.Priority, aks.EvictionPolicy, "spotMaxPrice", "gpuInstanceProfile")
}

func checkImmutable(_ *plan, _ *cluster, pool pool) (findings []fixes.Finding) {
	rotates := pool.Provider.WrapsAzureRM() && !pool.Wanted.Get(aks.RotationName).IsEmpty()
	if pool.isNew || rotates || !pool.Outputs.Exists() && !pool.Inputs.Exists() && !pool.live.Exists() {
		return nil
	}
	var names, evidence []string
	for _, field := range pool.immutableFields() {
		switch wanted := pool.Wanted.Get(field); {
		case wanted.IsOpaque() && sets(pool.Object, field):
			findings = append(findings, unknown(pool.Object, field, "whether it changes, which takes a new pool")...)
		case !wanted.IsOpaque() && pool.alters(field):
			names = append(names, pool.Wanted.Key(field))
			evidence = append(evidence, change(pool.Wanted.PathTo(field), pool.actual(field), wanted))
		}
	}
	if len(names) == 0 {
		return findings
	}
	summary := fmt.Sprintf("%s of %s cannot change in place", listing(names), title(pool.Object))
	if pool.Provider.WrapsAzureRM() {
		summary += ", and it has no " + pool.Wanted.Key(aks.RotationName)
	}
	return append(findings, fixes.Finding{
		Resource: pool.Address, Severity: fixes.Error, Summary: summary, Evidence: evidence, Advice: safePoolChange(pool.Provider),
	})
}

// actual is what a wanted value is held against: by azurerm its own record, and by AKS the pool.
func (p pool) actual(field aks.Field) state.Value {
	if p.Provider.WrapsAzureRM() {
		return firstSet(p.Outputs.Get(field), p.Inputs.Get(field))
	}
	return p.before(field)
}

func (p pool) alters(field aks.Field) bool {
	wanted, actual := p.Wanted.Get(field), p.actual(field)
	hasDefault := slices.Contains([]aks.Field{
		aks.VMSize, aks.MaxPods, "osDiskSizeGB", "osDiskType", "kubeletDiskType", aks.OSType, aks.EvictionPolicy, "spotMaxPrice",
	}, field)
	switch {
	case actual.IsOpaque():
		return false
	case hasDefault && (essence(wanted) == "" || essence(actual) == ""):
		return false // left to Azure, or Azure's choice is not on record
	case p.Provider != aks.AzureRM && wanted.IsNull():
		return false // only Terraform plans the removal of what the program omits
	case field == aks.Priority:
		return is(wanted, "Spot") != is(actual, "Spot")
	case wanted.IsObject() && same(wanted, recorded(p.Object, field)):
		return false // Azure fills in the rest of an object
	}
	return !same(wanted, actual)
}
