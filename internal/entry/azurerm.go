package entry

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/statemend/statemend/aks"
	"github.com/statemend/statemend/state"
)

func camelCase(name string) string { return aks.Classic.Spell(name) }

func (o subject) schema() []attribute {
	if o.isPool() {
		return poolAttributes()
	}
	return clusterAttributes()
}

// A dialect is one release of azurerm, or of the classic provider on top of it.
// A state records no release, and one attribute too many breaks `terraform
// show`, while one too few does no harm. So this is the oldest that fits the evidence.
type dialect struct {
	family  aks.Provider
	release release
	// before is the first release without some attribute that was seen, or 0.
	before release
}

// dialect also returns examples: whole objects of the subject's own type.
func (o subject) dialect() (d dialect, examples []state.Value) {
	d = dialect{family: o.family, release: 2_000}
	if o.family == aks.AzureRM && o.declared.Exists() {
		d.learn(o.schema(), o.declared)
		return d, []state.Value{o.declared}
	}
	if version, ok := o.providerVersion(); ok {
		d.release = release(max(version.Major-2, 2) * 1000) // Classic 4, 5 and 6 wrap azurerm 2, 3 and 4.
	}
	d.learn(o.schema(), o.declared)
	for _, relative := range o.relatives() {
		if relative.IsPool {
			d.learn(poolAttributes(), relative.Outputs.Value)
		} else {
			d.learn(clusterAttributes(), relative.Outputs.Value)
		}
		if relative.IsPool == o.isPool() {
			examples = append(examples, relative.Outputs.Value)
		}
	}
	if d.release == 2_000 && len(o.relatives()) == 0 {
		d.release = 4_000
	}
	return d, examples
}

func (d *dialect) learn(schema []attribute, object state.Value) {
	if object.IsSecret() || object.IsUnknown() {
		return
	}
	for _, a := range schema {
		if value := object.Get(d.family.Spell(a.name)); value.Exists() {
			d.release = max(d.release, a.since)
			if a.until != 0 && !a.is(lingers) && (d.before == 0 || a.until < d.before) {
				d.before = a.until
			}
			for _, item := range itemsOf(value) {
				d.learn(a.block, item)
			}
		}
	}
}

// itemsOf returns a block's items, of which the classic provider stores a single one bare.
func itemsOf(block state.Value) []state.Value {
	if block.IsObject() && !block.IsSecret() {
		return []state.Value{block}
	}
	return block.Elements()
}

func (d dialect) has(a attribute) bool {
	oldest := d.release
	if d.before != 0 {
		oldest = min(oldest, d.before-1) // Where the evidence disagrees, an attribute never goes in under two names.
	}
	return a.since <= oldest && (a.until == 0 || oldest < a.until)
}

// read turns a piece of ARM's body into attributes. It writes those that the
// release must have and those that the examples have, the unknown ones as null.
func (d dialect) read(schema []attribute, body state.Value, examples []state.Value) members {
	object, inner := members{}, map[string][]state.Value{}
	for _, example := range examples {
		for key, value := range example.Members() {
			if object[key], inner[key] = literal("null"), append(inner[key], itemsOf(value)...); value.IsList() && d.family == aks.AzureRM {
				object[key] = literal(noList)
			}
		}
	}
	for _, a := range schema {
		if key := d.family.Spell(a.name); d.has(a) || object[key].Exists() {
			object[key] = d.readOne(a, body, inner[key])
		}
	}
	return object
}

func (d dialect) readOne(a attribute, body state.Value, examples []state.Value) state.Value {
	value := body
	if a.from != "" {
		value = body.Get(strings.Split(a.from, ".")...)
	}
	if a.convert != nil && value.Exists() {
		value = a.convert(value)
	}
	if a.block == nil {
		if value.IsEmpty() {
			return state.ValueOf(literal(a.unset))
		}
		return value
	}
	var items []members
	for _, item := range itemsOf(value) {
		if slices.ContainsFunc(a.block, func(b attribute) bool { return item.Get(strings.Split(b.from, ".")...).Exists() }) {
			items = append(items, d.read(a.block, item, examples))
		}
	}
	switch {
	case d.family == aks.AzureRM || a.is(repeated):
		return state.ValueOf(items)
	case len(items) == 0:
		return literal("null")
	default:
		return state.ValueOf(items[0])
	}
}

// attributes is what azurerm, or the classic provider, reads from Azure.
func (o subject) attributes() state.Value {
	d, examples := o.dialect()
	declared := aks.Props{Value: o.declared, Provider: o.family}
	body := withRotationName(o.live(), declared)
	for _, pool := range declared.Inline() {
		live, _ := o.Azure.Pool(pool.Text(aks.Name))
		body = body.With(state.Keys(defaultPoolKey), state.ValueOf(withRotationName(live.Value, pool)))
	}
	object := d.read(o.schema(), body, examples)
	set := func(name, text string) { object[o.family.Spell(name)] = state.ValueOf(text) }
	set("id", o.azureRMID(o.id))
	if o.isPool() {
		set("kubernetes_cluster_id", o.azureRMID(o.id.WithPool("")))
	} else {
		set("name", o.id.Cluster)
		set("resource_group_name", o.id.Group)
		if d.release >= 3_047 {
			set("node_resource_group_id", aks.ID{Subscription: o.id.Subscription, Group: body.Get("nodeResourceGroup").Text()}.String())
		}
	}
	return state.ValueOf(object)
}

// withRotationName lends a pool the one attribute that only the program knows.
func withRotationName(pool state.Value, declared aks.Props) state.Value {
	if name := declared.Get(aks.RotationName); name.IsText() {
		return pool.With(state.Keys(string(aks.RotationName)), name)
	}
	return pool
}

// azureRMID is an id as the provider stores it, which was as AKS spells it until 2.88.
func (o subject) azureRMID(id aks.ID) string {
	if o.schemaVersion() == 0 {
		return o.armID(id)
	}
	return id.String()
}

func (o subject) schemaVersion() int {
	if o.Preview != nil {
		if version, ok := declaredSchemaVersion(o.Preview.Config.Get("root_module"), o.typ); ok {
			return version
		}
	}
	if relatives := o.relatives(); len(relatives) > 0 && o.family == aks.AzureRM {
		version, _ := relatives[0].Resource.Entry().Get("schema_version").Int()
		if version == 0 {
			return 0
		}
	} else if version, ok := o.providerVersion(); ok && version.Compare(aks.Version{Major: 4, Minor: 30, Patch: -1}) < 0 {
		return 0
	}
	if o.isPool() {
		return 1
	}
	return 2
}

func declaredSchemaVersion(module state.Value, typ string) (int, bool) {
	for _, resource := range module.Get("resources").Elements() {
		if resource.Get("type").Text() == typ && resource.Get("mode").Text() == "managed" {
			return resource.Get("schema_version").Int()
		}
	}
	for _, call := range module.Get("module_calls").Members() {
		if version, ok := declaredSchemaVersion(call.Get("module"), typ); ok {
			return version, true
		}
	}
	return 0, false
}

// private is the provider's own record: its default timeouts and the schema's version.
func (o subject) private() string {
	const timeoutsKey = "e2bfb730-ecaa-11e6-8f88-34363bc7c4c0"
	change := 90 * time.Minute
	if o.isPool() {
		change = time.Hour
	}
	record := members{timeoutsKey: state.ValueOf(map[string]int64{
		"create": int64(change), "update": int64(change), "delete": int64(change), "read": int64(5 * time.Minute),
	})}
	if version := o.schemaVersion(); version > 0 {
		record["schema_version"] = state.ValueOf(fmt.Sprint(version))
	}
	return string(state.ValueOf(record).JSON())
}

// terraformEntry is the instance that `terraform import` writes.
func (o subject) terraformEntry(address state.Address) Entry {
	attributes := o.attributes()
	found := o.compare(attributes)
	for key, wanted := range o.declared.Members() {
		// Only the configuration has timeouts, and a flag is no secret.
		isFlag := wanted.Bool() || string(wanted.JSON()) == no
		if attributes.Get(key).IsNull() && (key == "timeouts" || isFlag) && !wanted.IsOpaque() {
			attributes = attributes.With(state.Keys(key), wanted)
		}
	}
	for _, path := range found.secretsIn(attributes) {
		attributes = attributes.With(path, literal("null"))
	}
	instance, _ := state.ParseInstance(address.Name)
	value := struct {
		Key           state.Value `json:"index_key,omitzero"`
		SchemaVersion int         `json:"schema_version"`
		Attributes    state.Value `json:"attributes"`
		Sensitive     []string    `json:"sensitive_attributes"`
		Identity      *int        `json:"identity_schema_version,omitzero"`
		Private       string      `json:"private"`
	}{Key: instance.Key, SchemaVersion: o.schemaVersion(), Attributes: attributes, Private: base64.StdEncoding.EncodeToString([]byte(o.private()))}
	if all := o.Doc.Resources(); len(all) > 0 && all[0].Entry().Get("identity_schema_version").Exists() {
		value.Identity = new(0)
	}
	return Entry{Address: address, Provider: o.provider, Value: state.ValueOf(value), Report: o.report(found)}
}
