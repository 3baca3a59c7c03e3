package state

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/sig"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/urn"

	"github.com/statemend/statemend/internal/splice"
)

// Move gives resources new names, all at once, and rewrites every reference to
// them. names maps old to new; twins and deposed objects move with their name.
// Resource references inside Pulumi secrets are rewritten where the secret can
// be opened.
func (e *Editor) Move(names map[string]string) error {
	present := map[string]bool{}
	for address := range e.position {
		present[address.Name] = true
	}
	claimed := map[string]bool{}
	for _, from := range slices.Sorted(maps.Keys(names)) {
		to := names[from]
		if !present[from] {
			return notInState(Address{Name: from})
		}
		if _, vacated := names[to]; claimed[to] || present[to] && !vacated {
			return fmt.Errorf("%s is in the state already", to)
		}
		claimed[to] = true
	}
	if e.base.engine == Terraform {
		return e.moveInstances(names)
	}
	return e.moveURNs(names)
}

func (e *Editor) moveInstances(names map[string]string) error {
	renamed := map[string][]string{} // what `dependencies` calls them, before and after
	stays := map[string]bool{}
	var moved []*Resource
	for i, old := range e.entries {
		if old == nil || old.raw == nil {
			continue
		}
		to, moves := names[old.Address.Name]
		if !moves {
			stays[old.Referent()] = true
			continue
		}
		next, err := e.instantiate(old.raw, to, old.Provider, old.block)
		if err != nil {
			return err
		}
		next.index()
		next.Address.Variant = old.Address.Variant
		if !slices.Contains(renamed[old.Referent()], next.Referent()) {
			renamed[old.Referent()] = append(renamed[old.Referent()], next.Referent())
		}
		e.put(i, nil)
		moved = append(moved, next)
	}
	for _, entry := range moved {
		e.append(entry)
	}
	for _, r := range e.entries {
		if r == nil || !slices.ContainsFunc(r.References, func(ref Reference) bool { return renamed[ref.To] != nil }) {
			continue
		}
		var dependencies []string
		for _, reference := range r.References {
			if renamed[reference.To] == nil || stays[reference.To] {
				dependencies = append(dependencies, reference.To)
			}
			dependencies = append(dependencies, renamed[reference.To]...)
		}
		dependencies = slices.DeleteFunc(dependencies, func(name string) bool { return name == r.Referent() })
		slices.Sort(dependencies)
		if err := e.Set(r.Address, Keys("dependencies"), ValueOf(slices.Compact(dependencies))); err != nil {
			return err
		}
	}
	return nil
}

func (e *Editor) moveURNs(names map[string]string) error {
	for _, to := range names {
		if !urn.URN(to).IsValid() {
			return fmt.Errorf("%q is not a URN", to)
		}
	}
	renamer := urnRenamer{e.base, names}
	for i, old := range e.entries {
		if old == nil {
			continue
		}
		if raw := renamer.inEntry(old.raw); raw != nil {
			next := &Resource{raw: raw, gap: old.gap}
			next.index()
			next.Address.Variant = old.Address.Variant
			e.put(i, next)
		}
	}
	return e.editEnvelope(within(e.base.body, func(deployment []byte, _ splice.Style) ([]byte, error) {
		if renamed := renamer.inDeployment(deployment); renamed != nil {
			return renamed, nil
		}
		return deployment, nil
	}))
}

// A urnRenamer's methods return the rewritten JSON, or nil if nothing changed.
type urnRenamer struct {
	document *Document
	names    map[string]string
}

func (u urnRenamer) inDeployment(deployment []byte) []byte {
	inEach := func(list []byte, member string, rename func([]byte) []byte) []byte {
		return splice.Map(list, func(_ string, element []byte) []byte { return inMember(element, member, rename) })
	}
	return splice.Map(deployment, func(key string, value []byte) []byte {
		switch key {
		case "pending_operations":
			return inEach(value, "resource", u.inEntry)
		case "snippets":
			return inEach(value, "references", u.inURNs)
		}
		return nil
	})
}

func (u urnRenamer) inEntry(entry []byte) []byte {
	return splice.Map(entry, func(key string, value []byte) []byte {
		switch key {
		case "urn", "parent", "dependencies", "propertyDependencies", "deletedWith", "replaceWith", "aliases", "viewOf":
			return u.inURNs(value)
		case "provider":
			if provider, id := SplitProvider(Value{value}.Text()); u.names[provider] != "" {
				return splice.Quote(u.names[provider] + "::" + id)
			}
		case "inputs", "outputs", "replacementTrigger":
			return u.inProperties(value, false)
		}
		return nil
	})
}

// inURNs renames every string in value.
func (u urnRenamer) inURNs(value []byte) []byte {
	if to := u.names[Value{value}.Text()]; to != "" {
		return splice.Quote(to)
	}
	return splice.Map(value, func(_ string, inner []byte) []byte { return u.inURNs(inner) })
}

// inProperties renames resource references, and no string that merely looks like a URN.
func (u urnRenamer) inProperties(value []byte, insideSecret bool) []byte {
	if !bytes.Contains(value, []byte(sig.Key)) {
		return nil
	}
	switch (Value{value}).member(sig.Key).Text() {
	case sig.ResourceReference:
		return inMember(value, "urn", u.inURNs)
	case sig.Secret:
		return u.inSecret(value, insideSecret)
	}
	return splice.Map(value, func(_ string, inner []byte) []byte { return u.inProperties(inner, insideSecret) })
}

func (u urnRenamer) inSecret(secret []byte, insideSecret bool) []byte {
	if insideSecret || !(Value{secret}).member("ciphertext").Exists() {
		// The content is in clear, whichever member holds it.
		return splice.Map(secret, func(_ string, text []byte) []byte {
			content, err := ParseValue(splice.Unquote(text))
			if err != nil {
				return nil
			}
			if renamed := u.inProperties(content.raw, true); renamed != nil {
				return splice.Quote(string(renamed))
			}
			return nil
		})
	}
	content, err := u.document.Reveal(Value{secret})
	if err != nil {
		return nil
	}
	renamed := u.inProperties(content.raw, true)
	if renamed == nil {
		return nil
	}
	resealed, _ := u.document.reseal(Value{secret}, Value{renamed}, splice.Style{})
	return resealed.raw
}

func inMember(object []byte, member string, rename func([]byte) []byte) []byte {
	return splice.Map(object, func(key string, value []byte) []byte {
		if key != member {
			return nil
		}
		return rename(value)
	})
}
