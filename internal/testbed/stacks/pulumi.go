package stacks

import (
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/sig"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/urn"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"pgregory.net/rapid"
)

type entry struct {
	URN                  urn.URN              `json:"urn"`
	Custom               bool                 `json:"custom"`
	Delete               bool                 `json:"delete,omitzero"`
	ID                   string               `json:"id,omitzero"`
	Type                 tokens.Type          `json:"type"`
	Inputs               object               `json:"inputs,omitzero"`
	Outputs              object               `json:"outputs,omitzero"`
	Parent               urn.URN              `json:"parent,omitzero"`
	Protect              bool                 `json:"protect,omitzero"`
	Dependencies         []urn.URN            `json:"dependencies,omitempty"`
	Provider             string               `json:"provider,omitzero"`
	PropertyDependencies map[string][]urn.URN `json:"propertyDependencies,omitzero"`
	PendingReplacement   bool                 `json:"pendingReplacement,omitzero"`
	Aliases              []urn.URN            `json:"aliases,omitempty"`
	DeletedWith          urn.URN              `json:"deletedWith,omitzero"`
	ReplaceWith          []urn.URN            `json:"replaceWith,omitempty"`
}

type operation struct {
	Resource entry  `json:"resource"`
	Type     string `json:"type"`
}

type deployment struct {
	Manifest  object      `json:"manifest"`
	Secrets   object      `json:"secrets_providers"`
	Resources []entry     `json:"resources"`
	Pending   []operation `json:"pending_operations,omitempty"`
}

func (d *deployment) encode() []byte {
	return encode(struct {
		Version    int         `json:"version"`
		Deployment *deployment `json:"deployment"`
	}{3, d})
}

// salt belongs to the test bed's passphrase.
const salt = "v1:uAS7E5qfLIc=:v1:unePpnbfoRIySPV6:OzKmx4GfRqUMYckxo7v00W1ZvFTfuw=="

// Pulumi generates a sound export of the stack aks/dev, with its secrets in clear.
func Pulumi() *rapid.Generator[[]byte] {
	return rapid.Custom(func(t *rapid.T) []byte { return drawDeployment(t).encode() })
}

func drawDeployment(t *rapid.T) *deployment {
	root := entry{URN: urn.New("dev", "aks", "", tokens.RootStackType, "aks-dev"), Type: tokens.RootStackType}
	d := &deployment{
		Manifest:  object{"time": "2026-01-01T00:00:00Z", "magic": "", "version": ""},
		Secrets:   object{"type": "passphrase", "state": object{"salt": salt}},
		Resources: []entry{root},
	}
	earlier := []urn.URN{root.URN}
	var providers []string
	for i := range rapid.IntRange(2, 9).Draw(t, "resources") {
		e := drawEntry(t, i, earlier, providers)
		if e.Custom && i > 1 && sometimes(t, "pending") {
			e.ID, e.Outputs = "", nil
			d.Pending = append(d.Pending, operation{e, "creating"})
			continue
		}
		d.Resources, earlier = append(d.Resources, e), append(earlier, e.URN)
		switch {
		case e.Type == providerType:
			providers = append(providers, string(e.URN)+"::"+e.ID)
		case e.Custom && sometimes(t, "twin"):
			e.Delete, e.Protect, e.ID = true, false, e.ID+"-old"
			d.Resources = append(d.Resources, e)
		case e.Custom && sometimes(t, "updating"):
			d.Pending = append(d.Pending, operation{e, "updating"})
		}
	}
	return d
}

const providerType = "pulumi:providers:azure-native"

func drawEntry(t *rapid.T, i int, earlier []urn.URN, providers []string) entry {
	const cluster, component = "azure-native:containerservice:ManagedCluster", "acme:index:Platform"
	name := fmt.Sprint(rapid.SampledFrom([]string{"r", "a::b", "x&y é", "p#q"}).Draw(t, "name"), i)
	e := entry{Type: providerType, Parent: rapid.SampledFrom(earlier).Draw(t, "parent")}
	if providers != nil {
		e.Type = rapid.SampledFrom([]tokens.Type{cluster, cluster, component, providerType}).Draw(t, "type")
	}
	e.URN = urn.New("dev", "aks", e.Parent.QualifiedType(), e.Type, name)
	e.Dependencies, e.Protect = someOf(t, earlier, "dependencies"), sometimes(t, "protect")
	switch e.Type {
	case component:
		return e
	case providerType:
		e.Custom, e.ID = true, fmt.Sprint("provider-", i)
		return e
	}
	other := rapid.SampledFrom(earlier).Draw(t, "other")
	reference := object{sig.Key: sig.ResourceReference, "urn": other, "packageVersion": ""}
	e.Custom, e.ID, e.Provider = true, azureID("managedClusters", fmt.Sprint("c", i)), rapid.SampledFrom(providers).Draw(t, "provider")
	e.Inputs = properties(t, name)
	e.Outputs = object{"peer": reference, "version": object{sig.Key: sig.Secret, "plaintext": string(encode([]any{Secret, reference}))}}
	e.PropertyDependencies = map[string][]urn.URN{"location": someOf(t, earlier, "property dependencies")}
	if sometimes(t, "more references") {
		e.DeletedWith, e.ReplaceWith, e.Aliases = other, []urn.URN{other}, []urn.URN{e.URN.Rename("was-" + name)}
	}
	return e
}

// BrokenPulumi generates an export that has been damaged once or twice. Some
// of the damage is of a kind that Pulumi accepts.
func BrokenPulumi() *rapid.Generator[[]byte] {
	return rapid.Custom(func(t *rapid.T) []byte {
		d := drawDeployment(t)
		for range rapid.IntRange(1, 2).Draw(t, "faults") {
			d.damage(t, rapid.SampledFrom(Damages()).Draw(t, "damage"))
		}
		return d.encode()
	})
}

// DamagedPulumi generates an export with one of the Damages.
func DamagedPulumi(damage string) *rapid.Generator[[]byte] {
	return rapid.Custom(func(t *rapid.T) []byte {
		d := drawDeployment(t)
		d.damage(t, damage)
		return d.encode()
	})
}

// Damages names the ways in which a stack is broken.
func Damages() []string {
	return []string{"entry dropped", "entry first", "entry repeated", "doomed twice", "dependency", "property dependency", "parent", "deletedWith",
		"replaceWith", "self", "provider id", "provider form", "provider waived", "no provider", "no type", "other type", "component with id",
		"no id", "shared id", "other stack", "other project", "magic"}
}

func (d *deployment) damage(t *rapid.T, damage string) {
	at := len(d.Resources) - 1 - rapid.IntRange(0, len(d.Resources)-2).Draw(t, "victim")
	e := &d.Resources[at]
	missing := urn.New("dev", "aks", "", providerType, "missing")
	repeat := func(edit func(*entry)) {
		twin := *e
		edit(&twin)
		d.Resources = append(d.Resources, twin)
	}
	switch damage {
	case "entry dropped":
		d.Resources = slices.Delete(d.Resources, at-1, at)
	case "entry first":
		d.Resources[0], d.Resources[at] = d.Resources[at], d.Resources[0]
	case "entry repeated":
		repeat(func(*entry) {})
	case "doomed twice":
		e.Delete = true
		repeat(func(*entry) {})
	case "dependency":
		e.Dependencies = append(e.Dependencies, missing, missing.Rename("also"))
	case "property dependency":
		e.PropertyDependencies = map[string][]urn.URN{"a.b": {missing}}
	case "parent":
		e.Parent = missing
	case "deletedWith":
		e.DeletedWith = missing
	case "replaceWith":
		e.ReplaceWith = []urn.URN{missing}
	case "self":
		e.Dependencies = []urn.URN{e.URN}
	case "provider id":
		e.Provider = string(d.Resources[1].URN) + "::stale"
	case "provider form":
		e.Provider = "nonsense"
	case "provider waived":
		e.Provider, e.PendingReplacement = string(missing)+"::gone", true
	case "no provider":
		e.Provider = ""
	case "no type":
		e.Type = ""
	case "other type":
		repeat(func(twin *entry) { twin.URN, twin.Type = e.URN.Rename("other"), "acme:index:Other" })
	case "component with id":
		d.Resources[0].ID = "id"
	case "no id":
		e.ID = ""
	case "shared id":
		repeat(func(twin *entry) { twin.URN = e.URN.Rename("second") })
	case "other stack":
		repeat(func(twin *entry) { twin.URN = urn.New("prod", "aks", "", e.URN.QualifiedType(), "stray") })
	case "other project":
		repeat(func(twin *entry) { twin.URN = e.URN.RenameProject("other") })
	case "magic":
		d.Manifest["version"] = "v3.0.0"
	}
}
