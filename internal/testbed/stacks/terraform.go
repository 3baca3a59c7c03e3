package stacks

import (
	"fmt"
	"slices"

	"pgregory.net/rapid"
)

type block struct {
	Module    string     `json:"module,omitzero"`
	Mode      string     `json:"mode"`
	Type      string     `json:"type"`
	Name      string     `json:"name"`
	Provider  string     `json:"provider"`
	Instances []instance `json:"instances"`
}

type instance struct {
	Key          any        `json:"index_key,omitzero"`
	Status       string     `json:"status,omitzero"`
	Deposed      string     `json:"deposed,omitzero"`
	Schema       int        `json:"schema_version"`
	Attributes   object     `json:"attributes"`
	Sensitive    [][]object `json:"sensitive_attributes"`
	Dependencies []string   `json:"dependencies,omitempty"`
}

// Lineage is that of every generated Terraform state.
const Lineage = "5f0c1a52-7c1e-4d0b-9a56-0d7d3c1e2b44"

// Terraform generates a sound state with modules, keyed, tainted and deposed
// instances, data sources and blocks without instances.
func Terraform() *rapid.Generator[[]byte] {
	return rapid.Custom(func(t *rapid.T) []byte {
		modules := [][2]string{{"", ""}, {"module.a", "module.a."}, {`module.b["x.y]"]`, "module.b."}, {`module.b["z"].module.c[0]`, "module.b.module.c."}}
		var blocks []block
		var earlier []string
		for i := range rapid.IntRange(1, 6).Draw(t, "blocks") {
			module := rapid.SampledFrom(modules).Draw(t, "module")
			b := block{
				Module: module[0], Mode: "managed", Type: "azurerm_kubernetes_cluster", Name: fmt.Sprint("r", i),
				Provider: `provider["registry.terraform.io/hashicorp/azurerm"]`,
			}
			if i > 0 && sometimes(t, "data") {
				b.Mode, module[1] = "data", module[1]+"data."
			}
			if i == 0 || !sometimes(t, "empty") {
				b.Instances = drawInstances(t, b, earlier)
			}
			blocks, earlier = append(blocks, b), append(earlier, module[1]+b.Type+"."+b.Name)
		}
		return encode(struct {
			Version   int     `json:"version"`
			Writer    string  `json:"terraform_version"`
			Serial    int     `json:"serial"`
			Lineage   string  `json:"lineage"`
			Outputs   object  `json:"outputs"`
			Resources []block `json:"resources"`
			Checks    any     `json:"check_results"`
		}{4, "1.15.5", 7, Lineage, object{"out": object{"value": Secret, "type": "string"}}, blocks, nil})
	})
}

func drawInstances(t *rapid.T, b block, earlier []string) []instance {
	var instances []instance
	for i, key := range rapid.SampledFrom([][]any{{nil}, {0, 2, 10}, {"a", "q\"${x}#\a é"}}).Draw(t, "keys") {
		name := fmt.Sprint(b.Name, "-", i)
		made := instance{
			Key: key, Schema: 2, Attributes: properties(t, name), Sensitive: [][]object{{{"type": "get_attr", "value": "version"}}},
			Dependencies: slices.Sorted(slices.Values(someOf(t, earlier, "dependencies"))),
		}
		made.Attributes["id"], made.Attributes["version"] = azureID("managedClusters", name), Secret
		if b.Mode == "managed" && sometimes(t, "tainted") {
			made.Status = "tainted"
		}
		instances = append(instances, made)
		if b.Mode == "managed" && sometimes(t, "deposed") {
			made.Deposed = "00c0ffee"
			instances = append(instances, made)
		}
	}
	return instances
}
