package fixes

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/statemend/statemend/aks"
	"github.com/statemend/statemend/internal/azcli"
	"github.com/statemend/statemend/patch"
	"github.com/statemend/statemend/state"
)

func finishRotation() Fix {
	return Fix{
		Name:  "finish-rotation",
		Title: "Finish a pool rotation that stopped midway, and find the temporary pool that it leaked",
		Phase: Advise,
		Doc: Doc{
			Symptom: "An apply that changed a pool's size or disks failed while creating or deleting a pool. Azure now has the pool " +
				"that `temporary_name_for_rotation` names, perhaps behind a clean plan.",
			Cause: "azurerm rotates a pool in four steps: create the temporary pool, delete the old one, create the new one, delete the " +
				"temporary one. It keeps no record of its progress. It resumes only the default pool's rotation, and only until the new pool exists.",
			Writes: "Usually nothing: it says whether to apply again, to restore the temporary name in the program or to delete the " +
				"temporary pool, and prints that command without running it. If refresh would take another system pool for the " +
				"default one, and so replace the cluster, it sets the default pool's name in the state to the temporary pool's.",
			Refuses: "It never advises deleting a temporary pool before the real one is healthy, nor one that a resource owns. After a failure " +
				"the state lacks the temporary name, so without a preview it can only point at a pool whose name looks temporary.",
		},
		Signatures: []Signature{
			{
				Pattern: `(creating|deleting) (the )?(temporary|default|old) (Agent|Node) ?Pool`,
				Cause:   "A pool's rotation stopped midway, and may have left its temporary pool in Azure.",
				Cure:    CureAzure,
			},
			{
				Pattern: `temporary_name_for_rotation.? must be specified`,
				Cause:   "The change needs a rotation, and the program gives no temporary name for it.",
				Cure:    CureProgram,
			},
		},
		Run: func(p Pass) ([]Finding, error) {
			var findings []Finding
			for _, cluster := range p.Clusters {
				for _, r := range p.rotations(cluster) {
					findings = append(findings, p.waitIfBusy(p.waitIfBusy(p.finishing(cluster, r), r.pool.ID), r.temporary))
				}
			}
			return findings, nil
		},
	}
}

// A rotation is a pool whose temporary twin exists.
type rotation struct {
	pool      outlook
	temporary aks.ID
	// named says who names the twin. It is "" for a guess from the twin's name.
	named   string
	missing bool // the pool itself is gone
}

var temporaryLookingName = regexp.MustCompile(`(?i)^te?mp(\d|sys|pool|def|np|node|$)|te?mp(pool|np)?\d*$|rotat`)

// rotations finds one rotation per temporary pool. Pools often share a
// temporary name, and then the one that is missing was being rotated.
func (p Pass) rotations(cluster *aks.Cluster) []rotation {
	if !cluster.InState() {
		return nil
	}
	var found []rotation
	pools := p.poolOutlooks(cluster)
	for _, pool := range pools {
		r, ok := p.rotationOf(cluster, pool)
		if !ok {
			continue
		}
		if i := slices.IndexFunc(found, func(other rotation) bool { return other.temporary.Is(r.temporary) }); i < 0 {
			found = append(found, r)
		} else if !found[i].missing && (r.missing || r.unfinished()) {
			found[i] = r
		}
	}
	if len(found) > 0 || p.Preview != nil || len(pools) == 0 || !pools[0].Provider.WrapsAzureRM() {
		return found
	}
	for _, live := range p.Live.Of(cluster.ID).Pools {
		id := cluster.ID.WithPool(live.Text(aks.Name))
		if !temporaryLookingName.MatchString(id.Pool) || p.isClaimed(cluster, id) || cluster.Outputs.InlineNamed(id.Pool).Exists() {
			continue
		}
		lost := slices.IndexFunc(pools, func(pool outlook) bool {
			return pool.presence == aks.Absent && (!pool.Inline || live.Is(aks.Mode, "System"))
		})
		found = append(found, rotation{pool: pools[max(lost, 0)], temporary: id, missing: lost >= 0})
	}
	return found
}

func (p Pass) rotationOf(cluster *aks.Cluster, pool outlook) (rotation, bool) {
	name, named := pool.Declared().Text(aks.RotationName), "the program names"
	if name == "" {
		name = pool.expression(aks.RotationName).Get("constant_value").Text()
	}
	if name == "" {
		name, named = cmp.Or(pool.Outputs.Text(aks.RotationName), pool.Inputs.Text(aks.RotationName)), "the state records"
	}
	r := rotation{pool: pool, temporary: pool.ID.WithPool(name), named: named, missing: pool.presence == aks.Absent}
	// A default pool that refresh has stored under the temporary name is the twin itself.
	if name == "" || !pool.Provider.WrapsAzureRM() || r.temporary.Is(pool.ID) || p.isClaimed(cluster, r.temporary) {
		return rotation{}, false
	}
	_, presence := p.Live.Lookup(r.temporary)
	if presence == aks.Unknown && pool.Inline && strings.EqualFold(refreshedDefaultPool(cluster).Text(aks.Name), name) {
		r.missing, presence = true, aks.Present
	}
	return r, presence == aks.Present
}

// isClaimed reports whether a pool is, or is about to be, a resource of its own in this stack or another.
func (p Pass) isClaimed(cluster *aks.Cluster, id aks.ID) bool {
	_, owned := cluster.Owner(id.Pool)
	return owned || p.OwnedElsewhere[id.Key()] != "" || cluster.Wanted.InlineNamed(id.Pool).Exists() ||
		slices.ContainsFunc(cluster.Planned, func(o aks.Object) bool { return o.ID.Is(id) })
}

// refreshedDefaultPool is the pool that a Terraform plan's refresh took for the default one.
func refreshedDefaultPool(cluster *aks.Cluster) aks.Props {
	if cluster.Provider == aks.AzureRM && cluster.Step != nil {
		for _, pool := range (aks.Props{Value: cluster.Step.Outputs, Provider: cluster.Provider}).Inline() {
			return pool
		}
	}
	return aks.Props{Provider: cluster.Provider}
}

// unfinished reports whether the pool that Azure has is still the old one, or a failed new one.
func (r rotation) unfinished() bool {
	size := r.pool.Declared().Text(aks.VMSize)
	return aks.Live{Props: r.pool.actual}.Failed() || size != "" && !r.pool.actual.Is(aks.VMSize, size)
}

func (p Pass) finishing(cluster *aks.Cluster, r rotation) Finding {
	pool, temporary := r.pool.ID.Describe(), r.temporary.Describe()
	remove := azcli.Pool("delete", r.temporary)
	finding := Finding{
		Resource: r.pool.Address, Severity: Warning, Cure: CureAzure, Next: p.updateCommand(),
		Summary: fmt.Sprintf("the rotation of %s stopped midway, and the temporary %s does its work", pool, temporary),
		Evidence: []string{
			fmt.Sprintf("%s %s as the temporary name of %s", r.named, r.temporary.Pool, pool),
			fmt.Sprintf("%s %s, which no resource owns", r.pool.source, temporary),
		},
		Advice: "Remove the cause of the failure, such as a quota, and run " + p.updateCommand() + " with the program unchanged.",
	}
	if r.missing {
		finding.Evidence = append(finding.Evidence, pool+" is gone")
	}
	switch {
	case r.named == "":
		return p.suspectedRotation(r, finding)
	case r.missing && r.pool.Inline:
		return p.resumingDefaultPool(cluster, r, finding)
	case r.missing || r.unfinished():
		if !r.missing {
			finding.Summary = fmt.Sprintf("the rotation of %s stopped after creating the temporary %s", pool, temporary)
		}
		finding.Advice += fmt.Sprintf("\nThat can leave %s behind a clean plan. If it is still there once %s is healthy, delete it:\n    %s", temporary, pool, remove)
	default:
		finding.Summary = fmt.Sprintf("a rotation left the temporary %s in Azure, and no run will delete it", temporary)
		finding.Advice = fmt.Sprintf("Make sure that no run is under way and that %s can take the workloads, then delete %s.", pool, temporary)
		finding.Next = remove
	}
	return finding
}

func (p Pass) suspectedRotation(r rotation, finding Finding) Finding {
	finding.Evidence[0] = "the name " + r.temporary.Pool + " looks temporary; a failed rotation does not record it in the state"
	finding.Advice = "Pass a preview with --preview: it shows whether the program rotates through that name, and so what to do."
	finding.Next = p.PreviewCommand()
	if r.missing {
		finding.Summary = fmt.Sprintf("%s is gone, and %s looks like the temporary pool of a rotation that stopped midway", r.pool.ID.Describe(), r.temporary.Describe())
	} else {
		finding.Severity, finding.Summary = Note, r.temporary.Describe()+" looks like a temporary pool that a rotation left behind"
	}
	return finding
}

// resumingDefaultPool sees to the two conditions on which azurerm resumes rather
// than replaces the cluster: refresh finds the temporary pool, and the program names it.
func (p Pass) resumingDefaultPool(cluster *aks.Cluster, r rotation, finding Finding) Finding {
	finding.Cure = CureProgram
	finding.Advice += "\nIt creates " + r.pool.ID.Describe() + " and deletes the temporary pool. Without the temporary name it would replace the cluster."
	if cluster.Wanted.Exists() && r.pool.Wanted.Text(aks.RotationName) == "" {
		finding.Severity, finding.Next = Error, p.afterEdits()
		finding.Summary += "; the program has dropped that name, so the next run replaces the cluster"
		finding.Edits = []ProgramEdit{r.pool.declare(aks.RotationName, state.ValueOf(r.temporary.Pool))}
		finding.Advice = editsInWords(finding.Edits) + "\nThen remove the cause of the failure, such as a quota, and run " + p.updateCommand() + "."
	}
	system := systemPools(p.Live.Of(cluster.ID))
	if len(system) == 0 || system[0].Is(aks.Name, r.temporary.Pool) || !r.pool.Outputs.Exists() {
		return finding
	}
	finding.Severity, finding.Cure, finding.Next = Error, CureState, ""
	if finding.Edits != nil {
		finding.Cure = CureBoth
	}
	finding.Evidence = append(finding.Evidence, "refresh takes pool "+system[0].Text(aks.Name)+" for the default pool, which replaces the cluster")
	finding.Ops = []patch.Op{patch.Set(cluster.Address, r.pool.Outputs.PathTo(aks.Name), state.ValueOf(r.temporary.Pool))}
	return p.Rely(finding, r.pool.ID, r.temporary)
}
