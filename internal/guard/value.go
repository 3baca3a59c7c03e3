package guard

import (
	"fmt"
	"slices"
	"strings"

	"github.com/statemend/statemend/aks"
	"github.com/statemend/statemend/fixes"
	"github.com/statemend/statemend/internal/redact"
	"github.com/statemend/statemend/state"
)

// same compares as Azure does: without letter case or order, and with every
// way to say "unset" alike.
func same(a, b state.Value) bool { return essence(a) == essence(b) }

func essence(value state.Value) string {
	var parts []string
	for key, member := range value.Members() {
		if inner := essence(member); inner != "" && key != "__defaults" {
			parts = append(parts, key+"="+inner)
		}
	}
	for _, element := range value.Elements() {
		if inner := essence(element); inner != "" {
			parts = append(parts, inner)
		}
	}
	slices.Sort(parts)
	switch raw := string(value.JSON()); {
	case len(parts) > 0:
		return "(" + strings.ToLower(strings.Join(parts, ",")) + ")"
	case value.IsSecret() || value.IsUnknown():
		return raw
	case value.IsEmpty() || value.IsObject() || value.IsList() || raw == "false" || raw == "0":
		return ""
	case value.IsText():
		return strings.ToLower(value.Text())
	default:
		return raw
	}
}

// change describes how a property changes. Values show only if they are known to be no secret.
func change(path state.Path, before, after state.Value) string {
	const longest = 60
	from, to := redact.Property(path, before), redact.Property(path, after)
	isLong := func(value state.Value, text string) bool { return !value.IsText() && len(text) > longest }
	if from == to || isLong(before, from) || isLong(after, to) {
		return path.String() + " changes"
	}
	return fmt.Sprintf("%s changes from %s to %s", path, from, to)
}

// unknown is the note for a field that a rule needs and the plan does not
// show, or nothing. What the program leaves to Azure needs no check.
func unknown(o aks.Object, field aks.Field, unchecked string) []fixes.Finding {
	value, path := o.Wanted.Get(field), o.Wanted.PathTo(field)
	leftToAzure := o.Provider == aks.AzureRM && o.Step != nil && o.Step.Config.Exists() && !o.Step.Config.At(path).Exists()
	if !value.IsOpaque() || leftToAzure {
		return nil
	}
	why := "unknown until the plan is applied"
	if value.IsSecret() {
		why = "secret, and so unknown"
	}
	return []fixes.Finding{{
		Resource: o.Address, Severity: fixes.Note,
		Summary: fmt.Sprintf("%s of %s is %s; not checked: %s", o.Wanted.Key(field), title(o), why, unchecked),
	}}
}

// unseen says why Azure's word on a cluster is missing.
func (c *cluster) unseen() string {
	if c.live.Presence == aks.Unknown && c.live.Reason != "" {
		return "Azure could not be read: " + c.live.Reason
	}
	return "Azure was not read for this cluster; give --live, or the state with --state or --dir while signed in"
}
