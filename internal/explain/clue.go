package explain

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/statemend/statemend/aks"
	"github.com/statemend/statemend/state"
)

// A log can quote any secret, so only text of these narrow forms is taken from it.
var (
	errorCode = mustCompile(`(?:Code="|with error: |Status: "|"code": ?"|ERROR CODE: )((?:[A-Z][a-z]+|VM|AKS|VCPU|K8s){2,12})\b`)
	armID     = regexp.MustCompile(`(?i)/subscriptions/[\w-]+/resourceGroups/[\w.-]+/providers/Microsoft\.ContainerService/managedClusters/[\w-]+(?:/agentPools/\w+)?`)
	spelledID = mustCompile(`Subscription: "([\w-]+)" Resource Group Name: "([\w.-]+)" \w+ Cluster Name: "([\w-]+)"(?: Agent Pool Name: "(\w+)")?`)
	lockID    = mustCompile(`Lock Info: ID: ([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d+) `)
)

// subject is the cluster or pool that a message names, or zero.
func (m message) subject() aks.ID {
	if match := spelledID.find(m.text); match != nil {
		return aks.ID{Subscription: match[1], Group: match[2], Cluster: match[3], Pool: match[4]}
	}
	id, _ := aks.ParseID(armID.FindString(m.text))
	return id
}

// address is the message's resource or, where the engine names none, the Azure id in it.
func (m message) address() state.Address {
	if id := m.subject(); m.resource == "" && id.Cluster != "" {
		return state.Address{Name: id.String()}
	}
	return state.Address{Name: m.resource}
}

func (m message) evidence() []string {
	where := fmt.Sprintf("line %d of the log", m.line)
	if code := errorCode.first(m.text); code != "" {
		where += ", where Azure answers " + code
	}
	switch id := m.subject(); {
	case id.Pool != "":
		return []string{where, fmt.Sprintf("it concerns pool %s of cluster %s in %s", id.Pool, id.Cluster, id.Group)}
	case id.Cluster != "":
		return []string{where, fmt.Sprintf("it concerns cluster %s in %s", id.Cluster, id.Group)}
	}
	return []string{where}
}

// fill completes a command with what the message names.
func (m message) fill(command, engine string) string {
	id := m.subject()
	return strings.NewReplacer(
		"ENGINE", engine, "LOCK_ID", cmp.Or(lockID.first(m.text), "LOCK_ID"),
		"GROUP", cmp.Or(id.Group, "GROUP"), "CLUSTER", cmp.Or(id.Cluster, "CLUSTER"),
	).Replace(command)
}

// engineOf is the command of the engine that wrote a log.
func engineOf(log string) string {
	switch {
	case strings.Contains(log, "OpenTofu") || strings.Contains(log, "tofu.ui"):
		return "tofu"
	case strings.Contains(log, "urn:pulumi:") || strings.Contains(log, "pulumi:pulumi:Stack") || strings.Contains(log, "Pulumi CLI"):
		return "pulumi"
	}
	return "terraform"
}
