package state

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

const howToExport = "`pulumi stack export` or `terraform state pull` gives a state"

// recognise tells the format from the envelope, and names the files that are
// mistaken for a state.
func recognise(root Value) (Engine, Path, error) {
	has := func(key string) bool { return root.Get(key).Exists() }
	version, _ := root.Get("version").Int()
	switch {
	case has("deployment"):
		return Pulumi, Keys("deployment"), checkPulumi(root, root.Get("deployment"))
	case has("checkpoint"):
		return Pulumi, Keys("checkpoint", "latest"), checkPulumi(root, root.Get("checkpoint", "latest"))
	case has("latest"):
		return "", nil, olderPulumi(0)
	case has("encrypted_data"):
		return "", nil, errors.New("this is an encrypted OpenTofu state; run statemend in its directory without --state, so that OpenTofu decrypts it in memory")
	case has("backend") && !has("resources") && !hasLegacyContent(root):
		return "", nil, errors.New("this is Terraform's record of the backend settings, not a state; run statemend in the directory without --state, or get the state with `terraform state pull`")
	case has("planned_values") || has("resource_changes"):
		return "", nil, errors.New("this is a Terraform plan; pass it as --preview, and get the state with `terraform state pull`")
	case has("findings"):
		return "", nil, errors.New("these are statemend's findings; " + howToExport)
	case has("format_version") && (has("values") || has("terraform_version") || root.Len() == 1):
		return "", nil, errors.New("this is `terraform show -json` output, which lacks the serial and lineage and cannot be pushed; get the state with `terraform state pull`")
	case has("steps") || has("changeSummary") || has("sequence"):
		return "", nil, errors.New("this is a Pulumi preview; pass it as --preview, and get the state with `pulumi stack export`")
	case has("changes") && has("base"):
		return "", nil, errors.New("this is a statemend patch; pass it to `statemend show` or `statemend apply`")
	case has("@level"):
		return "", nil, errors.New("this is the log of a Terraform run with -json; pass it to `statemend explain`, and get the state with `terraform state pull`")
	case isAzureReply(root):
		return "", nil, errors.New("this is a reply from Azure or a snapshot; pass it as --live. " + howToExport)
	case has("modules") && version < 4:
		return "", nil, fmt.Errorf("this is a Terraform state of the older format %d, and only format 4 is read; `terraform state pull` with Terraform 0.12 or later converts it", version)
	case !has("lineage") && !has("serial") && !has("terraform_version"):
		return "", nil, errors.New("this JSON is not a state; " + howToExport)
	case version > 4:
		return "", nil, fmt.Errorf("this Terraform state has the newer format %d, and only format 4 is read; upgrade statemend", version)
	case version < 4:
		return "", nil, errors.New("this Terraform state does not have format version 4; get it again with `terraform state pull`")
	}
	if _, isNumber := root.Get("serial").Int(); !isNumber {
		return "", nil, errors.New("this Terraform state has no serial; get it again with `terraform state pull`")
	}
	return Terraform, nil, checkList(root)
}

// hasLegacyContent tells a format 3 state that names its backend from the record of a backend, which is an empty one.
func hasLegacyContent(root Value) bool {
	return slices.ContainsFunc(root.Get("modules").Elements(), func(module Value) bool {
		return !module.Get("resources").IsEmpty() || !module.Get("outputs").IsEmpty()
	})
}

func isEvent(root Value) bool { return root.Get("sequence").Exists() || root.Get("@level").Exists() }

func isAzureReply(root Value) bool {
	if list := root.Get("value"); root.IsList() || list.IsList() {
		bodies := append(root.Elements(), list.Elements()...)
		return len(bodies) > 0 && bodies[0].IsObject() && isAzureReply(bodies[0])
	}
	return strings.HasPrefix(root.Get("id").Text(), "/subscriptions/") ||
		slices.ContainsFunc([]string{"agentPoolProfiles", "cluster", "clusters", "error"}, func(key string) bool { return root.Get(key).Exists() })
}

func checkPulumi(root, deployment Value) error {
	version, _ := root.Get("version").Int()
	switch {
	case version < 3:
		return olderPulumi(version)
	case version > 4:
		return fmt.Errorf("this Pulumi state has the newer format %d, and only formats 3 and 4 are read; upgrade statemend", version)
	case !deployment.IsNull() && !deployment.IsObject():
		return errors.New("its deployment is not an object; get it again with `pulumi stack export`")
	}
	known := []string{"taint", "replaceWith", "views", "hooks", "refreshBeforeUpdate", "byteString", "extensionParameterization", "snippets-prototype"}
	for _, feature := range root.Get("features").Texts() {
		if !slices.Contains(known, feature) {
			return fmt.Errorf("this Pulumi state uses the newer feature %.40q, which an edit could break; upgrade statemend", feature)
		}
	}
	return checkList(deployment)
}

func checkList(body Value) error {
	if list := body.Get("resources"); !list.IsNull() && !list.IsList() {
		return errors.New("its resources are not a list; " + howToExport)
	}
	return nil
}

func olderPulumi(version int) error {
	return fmt.Errorf("this Pulumi state has the older format %d, and only formats 3 and 4 are read; `pulumi stack export` with a current CLI converts it", version)
}
