package azure

import (
	"regexp"
	"strings"

	"github.com/statemend/statemend/aks"
	"github.com/statemend/statemend/state"
)

// The only two codes that prove a deletion.
const (
	resourceNotFound = "ResourceNotFound"
	groupNotFound    = "ResourceGroupNotFound"
)

// A failure is an error that ARM answered with.
type failure struct{ code, message string }

var errorCode = regexp.MustCompile(`^[A-Za-z]{1,64}$`)

// failureOf reads an error body: the gateway's are nested, and AKS's own are flat.
func failureOf(body state.Value) (failure, bool) {
	if nested := body.Get("error"); nested.IsObject() {
		body = nested
	}
	f := failure{body.Get("code").Text(), body.Get("message").Text()}
	if !errorCode.MatchString(f.code) {
		return failure{}, false
	}
	return f, true
}

func (f failure) provesDeletion() bool { return f.code == resourceNotFound || f.code == groupNotFound }

func (f failure) absent(id aks.ID) aks.Observation {
	return aks.Observation{ID: id, Presence: aks.Absent, Reason: f.code, GroupGone: f.code == groupNotFound}
}

var (
	quotedName   = regexp.MustCompile(`(?i)(group\s+)?['"]([^'"]*)['"]`)
	unquotedName = regexp.MustCompile(`(?i)(resource |group )([^\s'"]+)( under | was not | could not )`)
)

// fits reports whether every name in the message is the cluster's or its
// group's. A not-found carries no id, so these names are all there is.
func (f failure) fits(id aks.ID) bool {
	message := f.message
	if !strings.ContainsAny(message, `'"`) && (strings.Contains(message, " under ") || f.code == groupNotFound) {
		message = unquotedName.ReplaceAllString(message, "$1'$2'$3")
		message = strings.Replace(message, "'group'", "group", 1) // "Resource group could not be found"
	}
	for _, quote := range quotedName.FindAllStringSubmatch(message, -1) {
		name, want := strings.ToLower(quote[2]), id.Cluster
		if quote[1] != "" || f.code == groupNotFound {
			want = id.Group
		}
		if name != id.Key() && !strings.EqualFold(strings.TrimPrefix(name, "microsoft.containerservice/managedclusters/"), want) {
			return false
		}
	}
	// A quote left open means that the message was cut short.
	return !strings.ContainsAny(quotedName.ReplaceAllString(message, ""), "'\"‘’“”`")
}

// namesGroup reports whether the message has the name of the cluster's group.
func (f failure) namesGroup(id aks.ID) bool {
	return f.fits(id) && !f.fits(aks.ID{Cluster: id.Cluster})
}
