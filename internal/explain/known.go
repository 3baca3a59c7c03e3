package explain

import (
	"slices"

	"github.com/statemend/statemend/fixes"
)

// A Known is an error that no fix cures and no guard rule predicts.
type Known struct {
	Name string // stable, and the Fix of its findings
	fixes.Signature
	Advice string
	// Next is the command to run. Its words in capitals are filled in where the log has them.
	Next string
	rank rank
}

// A rank settles which signatures speak, and in which order, when several match a message.
type rank int

const (
	sole     rank = iota - 2 // it only looks like another error, whose cure would do harm
	foremost                 // the error's own cause, which no fix of the state removes
	usual
	vague // it has many causes, so it speaks only when nothing else does
)

const (
	diagnose  = "statemend diagnose"
	showUsage = "az vm list-usage --location LOCATION --output table"
	listPools = "az aks nodepool list --resource-group GROUP --cluster-name CLUSTER --output table"
)

// Uncured returns the known errors that lie outside the catalogues of fixes and rules.
func Uncured() []Known {
	return slices.Concat(stateErrors(), providerErrors(), azureErrors())
}

func signature(cure fixes.Cure, pattern, cause string) fixes.Signature {
	return fixes.Signature{Pattern: pattern, Cause: cause, Cure: cure}
}

func stateErrors() []Known {
	return []Known{{
		Name: "blob-lease",
		Signature: signature(fixes.CureAzure, `terraformlockid|LeaseIdMissing|LeaseIdMismatch|LeaseAlreadyPresent`,
			"The state's blob is leased, and the lease carries no lock that the engine could release."),
		Advice: "No patch cures this. Make sure that no run is under way, then break the lease.",
		Next:   "az storage blob lease break --account-name ACCOUNT --container-name CONTAINER --blob-name KEY",
	}, {
		Name: "state-locked", rank: vague,
		Signature: signature(fixes.CureState, `Error (acquiring|releasing) the state lock|Error locking state|state blob is already locked`,
			"Another run holds the state's lock, or died without releasing it."),
		Advice: "No patch cures this. Wait for that run; only if it is surely dead, release the lock.",
		Next:   "ENGINE force-unlock LOCK_ID",
	}, {
		Name: "state-locked",
		Signature: signature(fixes.CureState, `stack is currently locked|another update is currently in progress`,
			"Another update holds the stack's lock, or died without releasing it."),
		Advice: "No patch cures this. Wait for that update; only if it is surely dead, release the lock, which stops no running update.",
		Next:   "pulumi cancel",
	}, {
		Name: "state-not-saved",
		Signature: signature(fixes.CureState, `errored\.tfstate|Failed to (save|persist) state`,
			"The run changed Azure but could not store its state, which is now only in errored.tfstate."),
		Advice: "Do not apply again, and keep that file. Restore access to the backend, and review the file as a patch. " +
			"If the backend holds no state yet, `state push` it instead.",
		Next: "statemend plan --from errored.tfstate --out fix.patch",
	}, {
		Name: "state-not-saved",
		Signature: signature(fixes.CureState, `failed to save (snapshot|checkpoint)`,
			"The update could not store its state, so the stack may lack what it last did."),
		Advice: "Restore access to the backend, then look for what Azure has and the stack does not.", Next: diagnose,
	}, {
		Name: "state-mismatch",
		Signature: signature(fixes.CureState, `unrelated state|over newer state|cannot overwrite existing state with serial|is from a different stack`,
			"The state being written is from another stack, or older than the stored one."),
		Advice: "Do not force it. Check the workspace or stack, pull the stored state again, and compare the two.",
		Next:   "statemend diff STORED.json YOURS.json",
	}, {
		Name:      "stale-plan",
		Signature: signature(fixes.CureProgram, `Saved plan is stale`, "The state changed after this plan was saved."),
		Advice:    "Make the plan again, and have it judged again.", Next: "ENGINE plan -out=plan.bin && statemend guard plan.bin",
	}, {
		Name: "unreadable-state",
		Signature: signature(fixes.CureState,
			`byte offset 1\b|invalid character '(ÿ|þ|ï|\\x[0-9a-f]{2}|\\ufeff|\x{fffd})'|looking for beginning of value|could not be parsed as JSON|Unsupported state file format`,
			"The file is not plain UTF-8 JSON: PowerShell's > writes UTF-16, and a byte-order mark or a stray line does the same harm."),
		Advice: "Save it again as UTF-8 without a mark, from cmd or a POSIX shell. statemend reads it as it is, and names any other fault.",
		Next:   "statemend list --state FILE",
	}, {
		Name: "newer-engine",
		Signature: signature(fixes.CureProgram, `state snapshot was created by \w+ v\S+,? which is newer|is newer than what this version of the Pulumi CLI`,
			"A newer release of the engine wrote this state."),
		Advice: "No patch cures this. Upgrade the engine to that release.", Next: "ENGINE version",
	}, {
		Name: "untracked-resource", rank: vague,
		Signature: signature(fixes.CureState, `already exists - to be managed via \w+|cannot create already existing (sub)?resource`,
			"The resource exists in Azure, and the state has no entry for it."),
		Advice: "statemend adopts only clusters and pools. If no other stack owns it, import it with the engine.", Next: "ENGINE import --help",
	}, {
		Name: "duplicate-name",
		Signature: signature(fixes.CureProgram, `Duplicate resource URN`,
			"The program declares two resources of one type under one name."),
		Advice: "No patch cures this. Give one of them another name.", Next: "pulumi preview",
	}, {
		Name: "wrong-passphrase",
		Signature: signature(fixes.CureProgram, `incorrect passphrase|passphrase must be set with PULUMI_CONFIG_PASSPHRASE`,
			"The stack's secrets cannot be opened with the passphrase at hand."),
		Advice: "Set PULUMI_CONFIG_PASSPHRASE or PULUMI_CONFIG_PASSPHRASE_FILE.", Next: "pulumi preview",
	}, {
		Name: "protected-resource",
		Signature: signature(fixes.CureProgram, `marked for protection|cannot be deleted because it is protected|lifecycle\.prevent_destroy set`,
			"The run would delete or replace a protected resource, and the protection stopped it."),
		Advice: "Leave the protection on until you know why the resource would go.", Next: "statemend guard",
	}}
}

func providerErrors() []Known {
	return []Known{{
		Name: "newer-provider",
		Signature: signature(fixes.CureProgram, `managed by newer provider version|created by a newer provider version`,
			"A newer version of the provider wrote this resource's state."),
		Advice: "No patch cures this. Raise the provider's version constraint, and never lower schema_version by hand.", Next: "ENGINE init -upgrade",
	}, {
		Name: "provider-upgrade",
		Signature: signature(fixes.CureBoth, `unsupported attribute|Unsupported (argument|block type)|Failed to decode resource from state`,
			"The state or the program has a field that this version of the provider has renamed or dropped."),
		Advice: "Rename it in the program as the provider's upgrade guide says. If the state has it, apply once with the previous version, " +
			"or remove it with `statemend edit unset`.",
		Next: "ENGINE providers",
	}, {
		Name: "retired-api-version",
		Signature: signature(fixes.CureProgram, `MissingApiVersionParameter|NoRegisteredProviderFound|InvalidApiVersionParameter`,
			"The resource is recorded with an API version that Azure or the upgraded provider no longer serves."),
		Advice: "Move it to a current API version or type, with an alias for the old one. Do not let it be replaced.", Next: "statemend guard",
	}, {
		Name: "provider-settings", rank: vague,
		Signature: signature(fixes.CureProgram, `\bx509\b|no such host|\[::1\]:80\b|(127\.0\.0\.1|localhost):80(80)?\b|no configuration has been provided|cannot create REST client`,
			"A provider's address or certificate is unusable: for Kubernetes, its cluster is being replaced, is gone or has new certificates."),
		Advice: "If the cluster lives, give the provider its current credentials, and undo whatever replaces the cluster.", Next: diagnose,
	}, {
		Name: "cluster-lookup-failed", rank: foremost,
		Signature: signature(fixes.CureProgram, `was not found.{0,40} (with \S*data\.|in data ")azurerm_kubernetes_cluster\b`,
			"A data source reads a cluster that does not exist, which fails every plan whatever the state holds."),
		Advice: "If this stack creates the cluster, give the data source a depends_on on it, or use the resource's own attributes.", Next: "ENGINE plan",
	}, {
		Name: "read-only-field", rank: vague,
		Signature: signature(fixes.CureProgram, `this field cannot be set|unconfigurable attribute|read-only attribute`,
			"The inputs hold a field that only Azure sets, as an import or a copy of the outputs leaves it."),
		Advice: "Remove it from the program. If ignoreChanges brings it back from the state, remove it there with `statemend edit unset`.", Next: diagnose,
	}}
}

func azureErrors() []Known {
	const leftBehind = " Azure may have kept the failed object although the state did not."
	return []Known{{
		Name: "quota",
		Signature: signature(fixes.CureAzure, `QuotaExceeded|Insufficient\w*Quota|exceed\w* .{0,60}\bquota\b|\bquota (limit|left|exceed)|insufficient .{0,30}\bquota\b`,
			"The subscription has too little quota for these nodes."),
		Advice: "Raise the quota, or ask for fewer or other nodes." + leftBehind, Next: showUsage,
	}, {
		Name: "no-capacity",
		Signature: signature(fixes.CureAzure, `AllocationFailed|Overconstrained\w*AllocationRequest|SkuNotAvailable|VMSizeNotSupported|AvailabilityZoneNotSupported|AKSCapacity\w+`,
			"Azure has no such VMs to give in that region or zone."),
		Advice: "Choose another size or zone, or try later." + leftBehind, Next: diagnose,
	}, {
		Name: "subnet-full",
		Signature: signature(fixes.CureAzure, `InsufficientSubnetSize|SubnetIsFull`,
			"The subnet has too few free addresses for these nodes and their pods."),
		Advice: "Ask for fewer nodes or less surge, or use a larger subnet." + leftBehind, Next: diagnose,
	}, {
		Name: "not-authorized",
		Signature: signature(fixes.CureAzure, `AuthorizationFailed|AuthorizationPermissionMismatch`,
			"The identity that ran this lacks a permission in Azure."),
		Advice: "Grant the role. A resource that was being created may now be tainted although it is healthy, so diagnose before the next run.", Next: diagnose,
	}, {
		Name: "azure-unreachable", rank: sole,
		Signature: signature(fixes.CureAzure, `lookup ((management|login|graph)\.|\S+\.blob\.core\.|api\.pulumi\.com|registry\.)\S* ?.{0,60}no such host`,
			"This machine cannot resolve the address of Azure, the backend or a registry."),
		Advice: "Check its DNS and proxy. This says nothing about whether the cluster exists: remove nothing from the state.", Next: "az account show",
	}, {
		Name: "not-signed-in", rank: sole,
		Signature: signature(fixes.CureAzure, `AADSTS\d+|InvalidAuthenticationToken|ExpiredAuthenticationToken|AuthenticationFailed|SubscriptionNotFound|run .?az login`,
			"The sign-in failed, or is for another tenant, cloud or subscription."),
		Advice: "This says nothing about whether the cluster exists: remove nothing from the state.", Next: "az account show",
	}, {
		Name:      "denied-by-policy",
		Signature: signature(fixes.CureAzure, `RequestDisallowedByPolicy|ScopeLocked`, "An Azure policy or resource lock forbids the change."),
		Advice:    "Meet the policy that the error names, or have the lock lifted.", Next: "az lock list --resource-group GROUP",
	}, {
		Name: "azure-busy",
		Signature: signature(fixes.CureAzure, `AnotherOperationInProgress|in.progress .{0,60}operation|operation .{0,40}in progress|EtagMismatch|Throttled|TooManyRequests`,
			"Azure is still busy with another operation on the cluster, or is throttling requests."),
		Advice: "Wait until the cluster and its pools have settled, and run again.", Next: listPools,
	}, {
		Name: "cluster-stopped",
		Signature: signature(fixes.CureAzure, `not in the Running power state|cluster is (in )?stopped|while the managed cluster is stopped`,
			"The cluster is stopped, and allows nothing but a start or a delete."),
		Next: "az aks start --resource-group GROUP --name CLUSTER",
	}, {
		Name: "drain-blocked",
		Signature: signature(fixes.CureAzure, `PodDrainFailure|UnsatisfiablePDB|violate the pod's disruption budget`,
			"A pod disruption budget keeps a node from being drained."),
		Advice: "Loosen the budget or add replicas, and run again.", Next: "kubectl get poddisruptionbudgets --all-namespaces",
	}, {
		Name:      "unsupported-version",
		Signature: signature(fixes.CureProgram, `K8sVersionNotSupported`, "AKS does not offer that Kubernetes version in this region, or no longer."),
		Next:      "az aks get-versions --location LOCATION --output table",
	}, {
		Name: "quota", rank: vague,
		Signature: signature(fixes.CureAzure, `\bquotas?\b`, "The run seems to have met a quota."),
		Advice:    "Raise the quota, or ask for less." + leftBehind, Next: showUsage,
	}, {
		Name: "timed-out", rank: vague,
		Signature: signature(fixes.CureAzure, `(polling|waiting for|Cluster|Pool).*(context deadline exceeded|context has been cancell?ed)`,
			"The engine stopped waiting, while Azure went on with the operation."),
		Advice: "Let it end." + leftBehind, Next: diagnose,
	}, {
		Name: "operation-refused", rank: vague,
		Signature: signature(fixes.CureAzure, `OperationNotAllowed|PropertyChangeNotAllowed`,
			"AKS refused the operation as the cluster stands: for its quota, an operation under way, or a rule that the error names."),
		Advice: "Remove that obstacle, and see what the run left half done before you repeat it.", Next: diagnose,
	}}
}
