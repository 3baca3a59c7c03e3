package state

import "strings"

// A claim is what an entry would delete in Azure. Many types borrow the id of
// the resource that they configure, such as a subnet's associations, so an id
// alone proves nothing: those types clash only with their own kind.
type claim struct {
	id     string
	aspect string // "" for the resource itself
}

func claimOf(r *Resource) (claim, bool) {
	const prefix = "/subscriptions/"
	if !r.Managed || r.Doomed || r.PendingReplacement || len(r.ID) < len(prefix) || !strings.EqualFold(r.ID[:len(prefix)], prefix) {
		return claim{}, false
	}
	// A blob's name is the one part of an id in which case matters.
	id, blob, _ := strings.Cut(strings.TrimRight(r.ID, "/"), "/blobs/")
	id = strings.ToLower(id)
	kind := strings.ToLower(strings.ReplaceAll(r.Type, "_", ""))
	switch {
	case blob != "":
		return claim{id + "/" + blob, kind}, true
	case kind == "azapiresource" || strings.HasPrefix(kind, "az") && strings.HasSuffix(kind, ":resource"):
		return claim{id: id}, true // These manage any type of resource.
	case !strings.HasPrefix(kind, "azure") || strings.HasSuffix(kind, "runnow"):
		return claim{}, false // Actions and other providers may repeat an id at will.
	case isNamedAfter(kind, id):
		return claim{id: id}, true
	default:
		return claim{id, kind}, true
	}
}

// isNamedAfter reports whether a type ends in the noun of its id, as
// azurerm_key_vault does for …/vaults/name.
func isNamedAfter(kind, id string) bool {
	segments := strings.Split(id, "/")
	noun := segments[len(segments)-2]
	switch {
	case noun == "managedclusters":
		noun = "cluster"
	case noun == "agentpools":
		noun = "pool"
	case strings.HasSuffix(noun, "ies"):
		noun = strings.TrimSuffix(noun, "ies") + "y"
	}
	noun = strings.TrimSuffix(noun, "s")
	return noun != "" && strings.HasSuffix(kind, noun)
}
