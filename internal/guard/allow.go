package guard

import (
	"fmt"
	"slices"

	"github.com/statemend/statemend/fixes"
	"github.com/statemend/statemend/internal/shell"
	"github.com/statemend/statemend/state"
)

// allow gives each allowance to one loss. A delete that hides is accepted only
// by its full address, so that allowing a replacement never lets one through.
func (p *plan) allow() {
	for _, address := range p.Allow {
		named := p.lossesWhere(func(l *loss) bool { return l.step.Address.String() == address })
		if len(named) == 0 {
			named = p.lossesWhere(func(l *loss) bool {
				isShort := p.Preview.Engine == state.Pulumi && l.step.Address.Short() == address
				return l.survivor == "" && (l.step.Address.Name == address || isShort)
			})
		}
		if len(named) == 1 {
			named[0].allowed = true
		} else {
			p.unused = append(p.unused, address)
		}
	}
}

func (p *plan) lossesWhere(matches func(*loss) bool) []*loss {
	return slices.DeleteFunc(slices.Clone(p.losses), func(l *loss) bool { return !matches(l) })
}

// verdict turns the finding for an allowed loss into a note, and tells any other how to allow it.
func (l *loss) verdict(finding fixes.Finding) fixes.Finding {
	finding.Resource = l.step.Address
	if l.allowed {
		return fixes.Finding{Resource: finding.Resource, Severity: fixes.Note, Summary: "allowed: " + finding.Summary, Evidence: finding.Evidence}
	}
	if l.survivor == "" {
		finding.Advice += "\nIf it is intended, add --allow " + shell.Quote(l.step.Address.String())
	}
	return finding
}

func unusedAllowance() Rule {
	return Rule{Name: "unused-allowance", Title: "an --allow names no single destruction", check: func(p *plan) (findings []fixes.Finding) {
		for _, address := range p.unused {
			findings = append(findings, fixes.Finding{
				Severity: fixes.Note,
				Summary:  fmt.Sprintf("--allow %s accepts nothing: it is not the address of one destruction in this plan", shell.Quote(address)),
				Advice:   "Correct it, or remove it before a later plan finds a use for it.",
			})
		}
		return findings
	}}
}
