package guard

import (
	"fmt"
	"slices"
	"strings"

	"github.com/statemend/statemend/aks"
	"github.com/statemend/statemend/fixes"
)

func rotationNameTaken() Rule {
	return Rule{Name: "rotation-name-taken", Title: "a rotation's temporary name is that of a pool which is to stay", check: eachPool(checkRotationName)}
}

// checkRotationName knows that azurerm takes an existing pool of that name for
// the leftover of an earlier rotation, and so deletes it at the end.
func checkRotationName(_ *plan, c *cluster, rotated pool) []fixes.Finding {
	name := rotated.Wanted.Text(aks.RotationName)
	changes := func(field aks.Field) bool { return !rotated.Wanted.Get(field).IsOpaque() && rotated.alters(field) }
	if name == "" || rotated.isNew || !slices.ContainsFunc(rotated.immutableFields(), changes) {
		return nil
	}
	i := slices.IndexFunc(c.pools, func(other pool) bool { return strings.EqualFold(other.ID.Pool, name) && other.remains() })
	if i < 0 {
		return nil
	}
	key := rotated.Wanted.Key(aks.RotationName)
	return []fixes.Finding{{
		Resource: rotated.Address, Severity: fixes.Error,
		Summary:  fmt.Sprintf("the rotation of %s would end by deleting %s, which its %s names", title(rotated.Object), title(c.pools[i].Object), key),
		Evidence: []string{fmt.Sprintf("that pool belongs to %s", c.pools[i].Address)},
		Advice:   fmt.Sprintf("Set %s to a name that no pool has.", key),
	}}
}
