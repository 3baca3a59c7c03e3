package entry

import (
	"maps"
	"slices"
	"strings"

	"github.com/statemend/statemend/aks"
	"github.com/statemend/statemend/state"
)

// A comparison holds a program's inputs against what Azure has.
type comparison struct {
	subject
	differing []Edit       // with Azure's value
	unknown   []Edit       // likewise, where the program's is not known yet
	secret    []state.Path // marked as secret, and so not compared
	unseen    []state.Path // Azure does not report them, as with a password
}

func (o subject) compare(live state.Value) comparison {
	c := comparison{subject: o}
	c.objects(nil, o.declared, live)
	if o.family.WrapsAzureRM() && o.declared.Exists() {
		c.omissions(live)
	}
	return c
}

func (c *comparison) objects(path state.Path, want, have state.Value) {
	live := aks.Props{Value: have, Provider: c.family}
	for key, wanted := range want.Members() {
		autoscaled := key == live.Key(aks.Count) && live.Get(aks.AutoScaling).Bool() && !wanted.IsOpaque()
		if !autoscaled && (wanted.IsOpaque() || !isBookkeeping(key)) {
			c.values(path.Key(key), key, wanted, liveValue(have, key))
		}
	}
}

// liveValue falls back on the running version, since Azure may leave out the requested one.
func liveValue(object state.Value, key string) state.Value {
	if key == string(aks.PoolVersion) {
		return poolVersion(object)
	}
	return object.Get(key)
}

// isBookkeeping reports whether an input is for the provider or the id, and no property in Azure.
func isBookkeeping(key string) bool {
	return strings.HasPrefix(key, "__") || key == apiVersionKey || key == "timeouts" || isPartOfID(key)
}

func isPartOfID(key string) bool {
	return slices.Contains([]string{"resourceGroupName", "resourceName", "agentPoolName", "kubernetesClusterId"}, key)
}

// isUserMap reports whether a property's keys are the user's, so that it is compared whole.
func isUserMap(key string) bool { return key == "tags" || key == "nodeLabels" || key == "node_labels" }

func (c *comparison) values(path state.Path, key string, want, have state.Value) {
	isWhole := isUserMap(key)
	switch {
	case want.IsSecret():
		c.secret = append(c.secret, path)
	case want.IsUnknown():
		c.unknown = append(c.unknown, Edit{path, have})
	case want.IsNull():
	case want.IsObject() && (!isWhole || want.IsOpaque()):
		c.objects(path, want, have)
	case want.IsList() && want.At(state.Path{}.Index(0)).IsObject() || want.IsList() && want.IsOpaque():
		c.lists(path, key, want, have)
	case agree(key, want, have):
	case have.IsNull() && !c.isPool() && !isWhole && key != string(aks.Taints):
		c.unseen = append(c.unseen, path)
	default:
		c.differing = append(c.differing, Edit{path, have})
	}
}

// lists pairs elements by name where they have one, and else by position.
func (c *comparison) lists(path state.Path, key string, want, have state.Value) {
	for i, element := range want.Elements() {
		counterpart := have.At(state.Path{}.Index(i))
		if name := element.Get("name"); name.IsText() {
			counterpart = have.At(state.Path{}.Named(name.Text()))
		}
		c.values(path.Index(i), key, element, counterpart)
	}
}

// secretsIn returns where an object as Azure has it repeats the program's secret inputs.
func (c *comparison) secretsIn(live state.Value) []state.Path {
	var paths []state.Path
	for _, declared := range c.secret {
		var path state.Path
		for i, segment := range declared {
			if name := c.declared.At(declared[:i+1]).Get("name"); segment.Key() == "" && name.IsText() {
				path = path.Named(name.Text())
			} else if segment.Key() != "" || live.At(path).Len() == 1 && i+1 < len(declared) {
				path = append(path, segment)
			} else {
				break // Azure's order may be another, so the whole list goes.
			}
		}
		if len(path) > 0 && live.At(path).Exists() {
			paths = append(paths, path)
		}
	}
	return paths
}

// omissions finds what azurerm would take away because the program leaves it out.
func (c *comparison) omissions(live state.Value) {
	for _, a := range c.schema() {
		key := c.family.Spell(a.name)
		if have := live.Get(key); !a.is(computed) && c.declared.Get(key).IsEmpty() && !isZero(have) && !have.Equal(literal(a.unset)) {
			isInjected := a.name == "node_taints" && !slices.ContainsFunc(have.Texts(), func(taint string) bool { return !aks.Injected(taint) })
			if !isInjected && !slices.ContainsFunc(c.differing, func(e Edit) bool { return e.Path[0].Key() == key }) {
				c.differing = append(c.differing, Edit{state.Keys(key), have})
			}
		}
	}
}

// agree reports whether Azure's value is what asking for want would have given.
func agree(key string, want, have state.Value) bool {
	switch {
	case want.IsList():
		return maps.Equal(withoutInjected(setOf(want)), withoutInjected(setOf(have)))
	case want.IsObject():
		return state.ValueOf(withoutInjected(membersOf(want))).Equal(state.ValueOf(withoutInjected(membersOf(have))))
	case have.IsNull():
		// ARM leaves out much that is at its default.
		return isZero(want) || slices.ContainsFunc(poolAttributes(), func(a attribute) bool {
			return a.from == key && (want.Equal(literal(a.unset)) || key == string(aks.EvictionPolicy))
		})
	case want.IsText() && have.IsText():
		wanted, isVersion := aks.ParseVersion(want.Text())
		if running, ok := aks.ParseVersion(have.Text()); ok && isVersion {
			return wanted.Compare(running) == 0
		}
		// Azure has "westeurope" for "West Europe", and keys without their last newline.
		return strings.EqualFold(strings.Join(strings.Fields(want.Text()), ""), strings.Join(strings.Fields(have.Text()), ""))
	default:
		return want.Equal(have)
	}
}

func setOf(list state.Value) map[string]bool {
	set := map[string]bool{}
	for _, element := range list.Elements() {
		if element.IsText() {
			set[element.Text()] = true
		} else {
			set[string(element.JSON())] = true
		}
	}
	return set
}

func withoutInjected[V any](items map[string]V) map[string]V {
	maps.DeleteFunc(items, func(key string, _ V) bool { return aks.Injected(key) })
	return items
}

func (o subject) report(found comparison) Report {
	report := Report{CopyInputs: o.family == aks.Native && o.nativeMajor() < 3, HasSecrets: len(found.secret) > 0}
	for _, edit := range found.differing {
		report.Differs = append(report.Differs, edit.Path)
	}
	report.Immutable = o.immutable(report.Differs)
	return report
}

// immutable returns the paths whose change replaces the resource, or that AKS refuses to change.
func (o subject) immutable(paths []state.Path) []state.Path {
	isIn := func(schema []attribute, key string) bool {
		return slices.ContainsFunc(schema, func(a attribute) bool {
			name, _, _ := strings.Cut(a.from, ".")
			if o.family != aks.Native {
				name = o.family.Spell(a.name)
			}
			return name == key && a.is(immutable) && name != "apiServerAccessProfile"
		})
	}
	inlineKey := aks.Props{Provider: o.family}.InlineKey()
	return slices.DeleteFunc(slices.Clone(paths), func(path state.Path) bool {
		if path[0].Key() == inlineKey {
			return !slices.ContainsFunc(path[1:], func(s state.Segment) bool { return isIn(poolAttributes(), s.Key()) })
		}
		key := path[0].Key()
		return !isIn(o.schema(), key) && !isPartOfID(key) && key != "name" && (o.family != aks.Native || key != "windowsProfile")
	})
}
