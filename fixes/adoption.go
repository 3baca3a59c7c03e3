package fixes

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/statemend/statemend/aks"
	"github.com/statemend/statemend/internal/entry"
	"github.com/statemend/statemend/patch"
	"github.com/statemend/statemend/state"
)

func taintFailed() Option {
	return Option{Name: "taint-failed", Usage: "taint what is adopted if it is Failed in Azure, so that the next run replaces it"}
}

func (p Pass) sourceOf(cluster *aks.Cluster) entry.Source {
	return entry.Source{Doc: p.Doc, Preview: p.Preview, Cluster: cluster, Azure: p.Live.Of(cluster.ID)}
}

// adoptingPlanned gives a finding the ops that record a live object where the preview would create it.
func (p Pass) adoptingPlanned(finding Finding, cluster *aks.Cluster, step aks.Object) Finding {
	id := cluster.ID.WithPool(step.ID.Pool)
	added, err := p.sourceOf(cluster).Planned(step)
	switch {
	case errors.Is(err, entry.ErrAzAPI):
		finding.Blocked, finding.Cure, finding.Next = err.Error(), CureProgram, p.Binary+" plan"
		return advised(finding, "Add to the root module:\n"+asCode(entry.ImportBlock(step.Address.Name, id.String())))
	case err != nil:
		finding.Blocked = err.Error() + "; create that first, with `pulumi up --target`"
		return finding
	}
	finding = p.adopting(finding, id, added)
	unsafe := slices.DeleteFunc(added.Unsafe, func(path state.Path) bool { return step.Ignores(path[0].Key()) })
	if len(unsafe) > 0 && finding.Blocked == "" {
		finding.Blocked = "a patch cannot hold " + pathsInWords(unsafe) + ", which is secret or which Azure does not report, and without that the next run may replace " + id.Describe()
		finding.Advice = "Have Pulumi adopt it instead: set the resource's import option to its id. If the two still differ in " +
			unsafe[0][0].Key() + ", add that to ignoreChanges."
		finding.Cure, finding.Next = CureProgram, "pulumi preview"
	}
	return finding
}

// adopting gives a finding the ops that add an entry, and what must be said with them.
func (p Pass) adopting(finding Finding, id aks.ID, added entry.Entry) Finding {
	finding.Ops = []patch.Op{patch.Add(added.Address, "", added.Value)}
	if p.Doc.Engine() == state.Terraform {
		finding.Ops[0].Provider = added.Provider
	}
	if live, _ := p.Live.Lookup(id); live.Failed() {
		failed := id.Describe() + " is " + live.Text(aks.ProvisioningState) + " in Azure"
		finding.Summary += "; it is " + live.Text(aks.ProvisioningState)
		switch {
		case !p.Args.Has(taintFailed()):
			finding = advised(finding, "Warning: "+failed+", and once it is adopted the next plan hides that. Mend it in Azure, or add "+
				taintFailed().Flag()+" to have the next run replace it.")
		case added.Value.Get("protect").Bool():
			finding.Blocked = failed + ", and a protected resource cannot be tainted for replacement; declare it unprotected and give a preview"
		default:
			finding.Ops = append(finding.Ops, p.taintOp(added.Address))
			finding = advised(finding, "Warning: "+failed+". It is tainted, so the next run deletes it and creates it again.")
		}
	}
	return p.reporting(finding, id, added.Address, added.Report)
}

func (p Pass) taintOp(address state.Address) patch.Op {
	if p.Doc.Engine() == state.Terraform {
		return patch.Set(address, state.Keys("status"), state.ValueOf("tainted"))
	}
	return patch.Set(address, state.Keys("taint"), state.ValueOf(true))
}

// reporting completes a finding whose ops record a live object at an address.
func (p Pass) reporting(finding Finding, id aks.ID, address state.Address, report entry.Report) Finding {
	if report.CopyInputs {
		finding.Ops = append(finding.Ops, patch.CopyInputs(address))
	}
	if len(report.Differs) > 0 {
		finding.Evidence = append(finding.Evidence, "the program and Azure differ in "+pathsInWords(report.Differs)+"; the entry has Azure's values")
	}
	if len(report.Immutable) > 0 {
		finding.Cure = CureBoth
		finding = advised(finding, "Warning: "+pathsInWords(report.Immutable)+" cannot change in place, so the next run would replace "+id.Describe()+
			" or fail. To keep it, first make the program agree with Azure.")
	}
	if len(report.Withheld) > 0 {
		finding = advised(finding, "The entry leaves out "+pathsInWords(report.Withheld)+": a patch holds only what Azure reports and is not secret. The next update sets that again.")
	}
	return p.relyingDiscreetly(finding, id, report.HasSecrets)
}

// relyingDiscreetly is Rely without the traits that could spell out an input which the program keeps secret.
func (p Pass) relyingDiscreetly(finding Finding, id aks.ID, hasSecrets bool) Finding {
	finding = p.Rely(finding, id)
	maps.DeleteFunc(finding.Relies[len(finding.Relies)-1].Traits, func(name, _ string) bool {
		return hasSecrets && name != string(aks.ProvisioningState)
	})
	return finding
}

func advised(finding Finding, advice string) Finding {
	finding.Advice = strings.TrimPrefix(finding.Advice+"\n"+advice, "\n")
	return finding
}

// asCode indents text, which marks it as code in advice.
func asCode(text string) string {
	return strings.ReplaceAll("    "+strings.ReplaceAll(text, "\n", "\n    "), "\n    \n", "\n\n")
}

func pathsInWords(paths []state.Path) string {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = path.String()
	}
	return inWords(names)
}
