package armsim

import (
	"cmp"
	"fmt"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

// What AKS adds to every spot pool.
const (
	SpotLabel = "kubernetes.azure.com/scalesetpriority"
	SpotTaint = SpotLabel + "=spot:NoSchedule"
)

var (
	poolName     = regexp.MustCompile(`^[a-z][a-z0-9]{0,11}$`)
	tooSmallSize = regexp.MustCompile(`(?i)^standard_(ds?1_v2|b1m?s|f1s)$`)
)

type pool struct {
	name       string
	properties Object
}

func (c *cluster) pool(name string) *pool {
	for i := range c.pools {
		if strings.EqualFold(c.pools[i].name, name) {
			return &c.pools[i]
		}
	}
	return nil
}

func (c *cluster) systemPools() int {
	n := 0
	for _, p := range c.pools {
		if p.properties["mode"] == "System" {
			n++
		}
	}
	return n
}

func (c *cluster) poolView(p pool, apiVersion string) Object {
	return Object{
		"id": fmt.Sprint(c.body["id"], "/agentPools/", p.name), "name": p.name,
		"type": "Microsoft.ContainerService/managedClusters/agentPools", "properties": atVersion(p.properties, apiVersion),
	}
}

func (c *cluster) poolViews(apiVersion string) []Object {
	var all []Object
	for _, p := range c.pools {
		all = append(all, c.poolView(p, apiVersion))
	}
	return all
}

func (s *Server) servePools(c call, cl *cluster) reply {
	if c.name == "" {
		return s.page(c, cl.poolViews(c.apiVersion))
	}
	old, wanted := cl.pool(c.name), object(c.body["properties"])
	onlySystem := old != nil && old.properties["mode"] == "System" && cl.systemPools() == 1
	switch {
	case onlySystem && (c.method == http.MethodDelete || wanted["mode"] == "User"):
		return refusal("OperationNotAllowed", "There has to be at least one system agent pool.")
	case c.method == http.MethodPut:
		if answer := cl.putPool(c.name, wanted, s.options); answer.failed() {
			return answer
		}
		status, state := c.written(old != nil)
		cl.pool(c.name).properties["provisioningState"] = state
		return reply{status: status, body: cl.poolView(*cl.pool(c.name), c.apiVersion)}
	case c.method == http.MethodDelete && old == nil:
		return reply{status: http.StatusNoContent}
	case c.method == http.MethodDelete:
		name := old.name
		return c.remove(old.properties, func() {
			cl.pools = slices.DeleteFunc(cl.pools, func(p pool) bool { return p.name == name })
		})
	case old == nil:
		return aksError(http.StatusNotFound, "NotFound", "GetAgentPool_NotFound", "Could not find the agentpool")
	}
	return ok(cl.poolView(*old, c.apiVersion))
}

// putPool creates or updates a pool, unless AKS's rules forbid it.
func (c *cluster) putPool(name string, wanted Object, o Options) reply {
	var before Object
	old := c.pool(name)
	if old != nil {
		before = old.properties
	}
	if old != nil && o.RefuseTaintChanges && !reflect.DeepEqual(given(wanted)["nodeTaints"], before["nodeTaints"]) {
		return changeNotAllowed("nodeTaints")
	}
	next := pool{name, poolProperties(wanted, before, c.version())}
	if answer := checkPool(next, before, c.version()); answer.failed() {
		return answer
	}
	if old == nil {
		c.pools = append(c.pools, next)
	} else {
		old.properties = next.properties
	}
	return ok(nil)
}

func immutablePoolFields() []string {
	return []string{
		"vmSize", "osType", "osDiskSizeGB", "osDiskType", "maxPods", "scaleSetPriority",
		"scaleSetEvictionPolicy", "vnetSubnetID", "podSubnetID", "availabilityZones",
	}
}

// poolProperties adds the defaults, and what AKS injects.
func poolProperties(wanted, before Object, controlPlane string) Object {
	p := Object{
		"count": 1.0, "vmSize": "Standard_D2s_v5", "osDiskSizeGB": 128.0, "osDiskType": "Managed", "kubeletDiskType": "OS",
		"maxPods": 110.0, "type": "VirtualMachineScaleSets", "enableAutoScaling": false, "scaleDownMode": "Delete",
		"enableNodePublicIP": false, "mode": "User", "enableEncryptionAtHost": false, "enableUltraSSD": false,
		"osType": "Linux", "osSKU": "Ubuntu", "enableFIPS": false, "orchestratorVersion": controlPlane,
	}
	for _, field := range append(immutablePoolFields(), "count", "mode", "orchestratorVersion") {
		if value, set := before[field]; set {
			p[field] = value
		}
	}
	wanted = given(wanted)
	if wanted["osDiskSizeGB"] == 0.0 { // zero asks for the default
		delete(wanted, "osDiskSizeGB")
	}
	p = merged(p, wanted)
	delete(p, "name")
	if p["scaleSetPriority"] == "Spot" {
		p = merged(Object{"scaleSetEvictionPolicy": "Delete", "spotMaxPrice": -1.0, "upgradeSettings": Object{}}, p)
		p["nodeLabels"] = merged(object(p["nodeLabels"]), Object{SpotLabel: "spot"})
		if taints := list(p["nodeTaints"]); !slices.Contains(taints, any(SpotTaint)) {
			p["nodeTaints"] = append(taints, SpotTaint)
		}
	} else {
		p = merged(Object{"upgradeSettings": Object{"maxSurge": "10%"}}, p)
		delete(p, "scaleSetPriority")
	}
	return merged(p, Object{
		"currentOrchestratorVersion": fullVersion(text(p["orchestratorVersion"])),
		"provisioningState":          succeeded,
		"powerState":                 Object{"code": "Running"},
		"nodeImageVersion":           cmp.Or(text(before["nodeImageVersion"]), "AKSUbuntu-2204gen2containerd-202401.09.0"),
	})
}

func checkPool(p pool, before Object, controlPlane string) reply {
	system, version := p.properties["mode"] == "System", text(p.properties["orchestratorVersion"])
	switch {
	case !poolName.MatchString(p.name):
		return refusal("InvalidParameter", "The value of parameter agentPoolProfile.name is invalid: %q.", p.name)
	case system && p.properties["scaleSetPriority"] == "Spot":
		return refusal("InvalidParameter", "Spot node pool '%s' cannot be a system node pool.", p.name)
	case system && tooSmallSize.MatchString(text(p.properties["vmSize"])):
		return refusal("SystemPoolSkuTooLow", "System node pool must use VM sku with more than 2 cores and 4GB memory. Nodepool name: %s.", p.name)
	case newer(version, controlPlane):
		return refusal("NodePoolMcVersionIncompatible", "Node pool version %s and control plane version %s are incompatible. "+
			"Minor version of node pool version %d is bigger than control plane version %d.",
			fullVersion(version), fullVersion(controlPlane), minor(version), minor(controlPlane))
	}
	for _, field := range immutablePoolFields() {
		if before != nil && !reflect.DeepEqual(p.properties[field], before[field]) {
			return changeNotAllowed(field)
		}
	}
	return ok(nil)
}

func changeNotAllowed(field string) reply {
	answer := refusal("PropertyChangeNotAllowed", "Changing property 'properties.%s' is not allowed.", field)
	answer.body["target"] = "properties." + field
	return answer
}
