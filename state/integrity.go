package state

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/urn"
)

// A Rule is a kind of Violation.
type Rule string

// The rules whose breach makes an engine refuse the state.
const (
	BadManifest       Rule = "bad-manifest"       // Pulumi: magic is the digest of the version
	Malformed         Rule = "malformed"          // an entry's URN, type, id or references are not well formed
	MissingReference  Rule = "missing-reference"  // Pulumi: a reference names a resource in the state…
	LateReference     Rule = "late-reference"     // …that comes earlier. A pending replacement needs no provider.
	DuplicateAddress  Rule = "duplicate-address"  // one living entry per address
	DuplicateSnippets Rule = "duplicate-snippets" // Pulumi: each snippet has a UUID of its own
)

// The rules whose breach an engine accepts in silence.
const (
	SharedID      Rule = "shared-id"      // one Azure resource has one living owner
	ForeignURN    Rule = "foreign-urn"    // every URN is of the same project and stack
	Incomplete    Rule = "incomplete"     // a custom resource has an id and a provider
	MismatchedURN Rule = "mismatched-urn" // the URN spells the entry's type
	DanglingView  Rule = "dangling-view"  // viewOf names a resource in the state
)

// Fatal reports whether the engine refuses a state that breaks the rule.
func (r Rule) Fatal() bool {
	return !slices.Contains([]Rule{SharedID, ForeignURN, Incomplete, MismatchedURN, DanglingView}, r)
}

// A Violation is one breach of a state's integrity.
type Violation struct {
	Rule      Rule
	Resource  Address   // empty if the fault is the document's
	Reference Reference // the edge at fault, or the other owner
	Problem   string
}

func (v Violation) String() string {
	if v.Resource.Name == "" {
		return v.Problem
	}
	return v.Resource.String() + ": " + v.Problem
}

// Violations checks the whole state, and returns every breach in stored order.
func (d *Document) Violations() []Violation {
	c := checker{names: map[string]bool{}, earlier: map[string]bool{}, living: map[Address]bool{}, owners: map[string]*Resource{}}
	if d.engine == Pulumi {
		c.checkDeployment(d.Body())
		c.stack = d.Identity().Stack
		for _, r := range d.resources {
			c.record(c.names, r)
		}
	}
	for _, r := range d.resources {
		c.checkUnique(r)
		if d.engine == Pulumi {
			c.checkEntry(r)
			c.checkReferences(r)
			c.record(c.earlier, r)
		}
	}
	if d.engine == Terraform {
		c.checkBlocks(d.entries)
	}
	return c.found
}

type checker struct {
	stack          string
	names, earlier map[string]bool // URNs and provider references
	living         map[Address]bool
	owners         map[string]*Resource
	found          []Violation
}

func (c *checker) report(rule Rule, r *Resource, reference Reference, format string, args ...any) {
	violation := Violation{Rule: rule, Reference: reference, Problem: fmt.Sprintf(format, args...)}
	if r != nil {
		violation.Resource = r.Address
	}
	c.found = append(c.found, violation)
}

func (c *checker) record(set map[string]bool, r *Resource) {
	set[r.Address.Name] = true
	if r.IsProvider() {
		set[r.Address.Name+"::"+r.ID] = true
	}
}

func (c *checker) checkDeployment(deployment Value) {
	magic := ""
	if version := deployment.Get("manifest", "version").Text(); version != "" {
		sum := sha256.Sum256([]byte(version))
		magic = hex.EncodeToString(sum[:])
	}
	if deployment.Get("manifest", "magic").Text() != magic {
		c.report(BadManifest, nil, Reference{}, "manifest.magic is not the SHA-256 of manifest.version")
	}
	seen := map[string]bool{"": true}
	for i, snippet := range deployment.Get("snippets").Elements() {
		if seen[snippet.Get("uuid").Text()] {
			c.report(DuplicateSnippets, nil, Reference{}, "snippet %d has no uuid of its own", i)
		}
		seen[snippet.Get("uuid").Text()] = true
	}
}

func (c *checker) checkUnique(r *Resource) {
	address := Address{r.Address.Name, r.twin}
	if c.living[address] && (r.block != nil || !r.Doomed) {
		c.report(DuplicateAddress, r, Reference{}, "another entry has the same address")
		return
	}
	c.living[address] = true
	if !ownsAzureResource(r) {
		return
	}
	id := strings.ToLower(r.ID)
	if first := c.owners[id]; first != nil {
		c.report(SharedID, r, Reference{To: first.Address.Name}, "%s manages the same Azure resource, so deleting either deletes it", first.Address)
	} else {
		c.owners[id] = r
	}
}

// ownsAzureResource leaves out the types that borrow the id of the resource
// that they configure, and ids that are unique only within a provider.
func ownsAzureResource(r *Resource) bool {
	if !r.Managed || r.Doomed || r.PendingReplacement || !strings.HasPrefix(r.ID, "/subscriptions/") {
		return false
	}
	kind := strings.ToLower(strings.ReplaceAll(r.Type, "_", ""))
	if !strings.HasPrefix(kind, "azure") && kind != "azapiresource" {
		return false
	}
	for _, borrower := range []string{"association", "connection", "attachment", "binding", "policy", "rules", "customermanagedkey",
		"dnsservers", "staticwebsite", "properties", "sourcecontrol", "activeslot", "customdomain", "contacts", "managedcertificate"} {
		if strings.HasSuffix(kind, borrower) && !strings.HasPrefix(kind, "azure-native") {
			return false
		}
	}
	return true
}

func (c *checker) checkEntry(r *Resource) {
	name := urn.URN(r.Address.Name)
	switch {
	case !name.IsValid():
		c.report(Malformed, r, Reference{}, "an entry of type %q has no valid URN", r.Type)
		return
	case r.Type == "":
		c.report(Malformed, r, Reference{}, "it has no type")
	case r.IsProvider() && !providers.IsProviderType(name.Type()):
		c.report(Malformed, r, Reference{}, "it is a provider, but its URN is not a provider's")
	case string(name.Type()) != r.Type:
		c.report(MismatchedURN, r, Reference{}, "its type %s is not the one in its URN", r.Type)
	}
	switch {
	case !r.custom && r.ID != "":
		c.report(Malformed, r, Reference{}, "it has an id, but is not a custom resource")
	case r.custom && r.ID == "" && !r.PendingReplacement:
		c.report(Incomplete, r, Reference{}, "it is a custom resource without an id")
	case r.custom && r.Provider == "" && !r.IsProvider():
		c.report(Incomplete, r, Reference{Field: "provider"}, "it is a custom resource without a provider")
	}
	if stack := stackOf(r.Address.Name); stack != c.stack {
		c.report(ForeignURN, r, Reference{}, "it belongs to %s, not to %s", stack, c.stack)
	}
	if r.viewOf != "" && !c.names[r.viewOf] {
		c.report(DanglingView, r, Reference{Field: "viewOf", To: r.viewOf}, "it is a view of %s, which is missing", r.viewOf)
	}
}

func (c *checker) checkReferences(r *Resource) {
	for _, reference := range r.References {
		target, field := reference.To, reference.Field
		if field == "provider" {
			target = r.Provider
		}
		switch {
		case c.earlier[target] && (field != "provider" || target != reference.To && isProviderURN(reference.To)):
		case field == "provider" && !isProviderURN(reference.To):
			c.report(Malformed, r, reference, "its provider reference is not a provider's URN and id")
		case field == "provider" && r.PendingReplacement:
		case c.names[target]:
			c.report(LateReference, r, reference, "%s names %s, which comes after it", field, target)
		default:
			c.report(MissingReference, r, reference, "%s names %s, which is missing", field, target)
		}
	}
}

func isProviderURN(name string) bool {
	return urn.URN(name).IsValid() && providers.IsProviderType(urn.URN(name).Type())
}

// checkBlocks finds what only a Terraform resource as a whole can get wrong.
func (c *checker) checkBlocks(entries []*Resource) {
	providerOf := map[string]string{}
	for _, run := range runs(entries) {
		first := run[0]
		if first.raw == nil {
			continue
		}
		address := first.block.address.block()
		if other, seen := providerOf[address]; seen && other != first.Provider {
			c.report(Malformed, first, Reference{}, "its instances have different providers")
		}
		providerOf[address] = first.Provider
	}
}
