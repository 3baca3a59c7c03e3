package azure

import "github.com/statemend/statemend/aks"

// ObserveByName answers for a cluster whose subscription is not known, if the
// files have exactly one of that name and resource group.
func (r *Recording) ObserveByName(id aks.ID) (aks.Observation, bool) {
	var found []aks.Observation
	for _, sightings := range r.sightings {
		if seen := sightings[0].ID; id.Is(aks.ID{Group: seen.Group, Cluster: seen.Cluster}) {
			found = append(found, r.merge(seen, sightings))
		}
	}
	if len(found) != 1 {
		return aks.Observation{}, false
	}
	return found[0], true
}
