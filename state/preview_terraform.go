package state

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/statemend/statemend/internal/splice"
)

func parseTerraformPlan(root Value) (*Preview, error) {
	header := tfjson.Plan{FormatVersion: root.member("format_version").Text()}
	if header.Validate() != nil {
		return nil, fmt.Errorf("the plan has format %.20q, and only %s is read; upgrade statemend", header.FormatVersion, tfjson.PlanFormatVersionConstraints)
	}
	p := &Preview{
		Engine: Terraform, ListsUnchanged: true, ListsDoomed: true, Config: root.member("configuration"),
		Failed:  root.member("errored").Bool(),
		Partial: string(root.member("complete").raw) == "false" || root.member("deferred_changes").Len() > 0,
	}
	declared := map[string]Value{}
	collectDeclared(p.Config.Get("root_module"), "", declared)
	for i, change := range root.member("resource_changes").Elements() {
		step, err := terraformStep(change)
		if err != nil {
			return nil, fmt.Errorf("resource_changes[%d]: %w", i, err)
		}
		if instance, err := ParseInstance(step.Address.Name); err == nil {
			declaration := declared[instance.Config()]
			step.Config = declaration.Get("expressions")
			step.Provider = providerAddress(step.Provider, p.Config.Get("provider_config", declaration.Get("provider_config_key").Text()))
		}
		if step.Before.IsObject() {
			p.prior = append(p.prior, priorEntry{step.Address.Name, step.ID})
		}
		p.Steps = append(p.Steps, step)
	}
	for _, drift := range root.member("resource_drift").Elements() {
		p.prior = append(p.prior, priorEntry{drift.Get("address").Text(), drift.Get("change", "before", "id").Text()})
	}
	p.collectPrior(root.member("prior_state").Get("values", "root_module"))
	p.fromEmpty = p.Config.Exists() && len(p.prior) == 0 && !p.Failed
	return p, nil
}

func terraformStep(entry Value) (Step, error) {
	change := entry.Get("change")
	var actions tfjson.Actions
	if json.Unmarshal(change.Get("actions").raw, &actions) != nil || len(actions) == 0 {
		return Step{}, errors.New("it has no actions, so the plan is damaged; make it again")
	}
	step := Step{
		Address:   Address{entry.Get("address").Text(), entry.Get("deposed").Text()},
		Type:      entry.Get("type").Text(),
		Action:    terraformAction(actions),
		ID:        change.Get("before", "id").Text(),
		Provider:  entry.Get("provider_name").Text(),
		Before:    overlay(change.Get("before"), change.Get("before_sensitive"), secretJSON),
		After:     overlay(overlay(change.Get("after"), change.Get("after_sensitive"), secretJSON), change.Get("after_unknown"), unknownJSON),
		Reason:    entry.Get("action_reason").Text(),
		MovedFrom: entry.Get("previous_address").Text(),
	}
	step.Outputs = step.Before
	if change.Get("importing").Exists() && !step.Action.Destroys() {
		step.Action = Import
	}
	if paths := change.Get("replace_paths"); paths.IsList() && json.Unmarshal(paths.raw, &step.ReplacePaths) != nil {
		// A path into a set holds the element's value; its attribute is enough.
		step.ReplacePaths = nil
		for _, path := range paths.Elements() {
			step.ReplacePaths = append(step.ReplacePaths, Keys(path.At(Path{}.Index(0)).Text()))
		}
	}
	return step, nil
}

func terraformAction(actions tfjson.Actions) Action {
	deletes, creates := slices.Contains(actions, tfjson.ActionDelete), slices.Contains(actions, tfjson.ActionCreate)
	switch {
	case deletes && creates:
		return Replace
	case deletes:
		return Delete
	case creates:
		return Create
	case actions.NoOp():
		return Same
	case actions.Read():
		return Read
	case actions.Forget():
		return Forget
	default:
		return Update
	}
}

// overlay puts marker into v wherever mask, which has v's shape, is true.
func overlay(v, mask Value, marker string) Value {
	if mask.Bool() {
		if marker == secretJSON && v.IsEmpty() {
			return v
		}
		return Value{[]byte(marker)}
	}
	if !strings.Contains(string(mask.raw), "true") || v.IsSecret() {
		return v
	}
	for key, inner := range mask.Members() {
		if marked := overlay(v.member(key), inner, marker); marked.Exists() {
			v = v.With(Keys(key), marked)
		}
	}
	for i, inner := range mask.Elements() {
		if at := (Path{}).Index(i); v.IsList() {
			if marked := overlay(v.At(at), inner, marker); marked.Exists() {
				v = v.With(at, marked)
			}
		}
	}
	return v
}

func collectDeclared(module Value, prefix string, declared map[string]Value) {
	for _, resource := range module.Get("resources").Elements() {
		declared[prefix+resource.Get("address").Text()] = resource
	}
	for name, call := range module.Get("module_calls").Members() {
		collectDeclared(call.Get("module"), prefix+"module."+name+".", declared)
	}
}

func (p *Preview) collectPrior(module Value) {
	for _, resource := range module.Get("resources").Elements() {
		if resource.Get("mode").Text() == "managed" {
			p.prior = append(p.prior, priorEntry{resource.Get("address").Text(), resource.Get("values", "id").Text()})
		}
	}
	for _, child := range module.Get("child_modules").Elements() {
		p.collectPrior(child)
	}
}

// providerAddress spells a provider configuration as a state does.
func providerAddress(source string, config Value) string {
	address := "provider[" + string(splice.Quote(source)) + "]"
	if module := config.Get("module_address").Text(); module != "" {
		address = module + "." + address
	}
	if alias := config.Get("alias").Text(); alias != "" {
		address += "." + alias
	}
	return address
}
