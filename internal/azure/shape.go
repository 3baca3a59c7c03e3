package azure

import (
	"regexp"
	"strings"
	"sync"

	"github.com/statemend/statemend/internal/redact"
)

// A shape lists the members that an object may keep, by their folded names.
type shape map[string]field

type field struct {
	name     string // in ARM's spelling
	members  shape  // nil for a scalar or a list of scalars
	freeText bool   // dropped if it looks secret
}

// anyKey stands for keys that the user chose, which keep their spelling.
const anyKey = "*"

var (
	poolShape    = sync.OnceValue(func() shape { return parseShape(poolFields) })
	clusterShape = sync.OnceValue(func() shape { return parseShape(clusterFields) })
)

// parseShape reads names separated by space. "name{…}" is an object or a list
// of objects, "*" is any key, and a final "?" marks free text.
func parseShape(text string) shape {
	open := []shape{{}}
	for _, word := range regexp.MustCompile(`[^\s{}]+\{?|\}`).FindAllString(text, -1) {
		if word == "}" {
			open = open[:len(open)-1]
			continue
		}
		parent := open[len(open)-1]
		f := field{name: strings.TrimRight(word, "{?"), freeText: strings.HasSuffix(word, "?")}
		if strings.HasSuffix(word, "{") {
			f.members = shape{}
			open = append(open, f.members)
		}
		parent[fold(f.name)] = f
	}
	return open[0]
}

// fold undoes what the Azure CLI does to names: it changes the case of
// acronyms, and turns the autoscaler's kebab-case into camelCase.
func fold(name string) string { return strings.ToLower(strings.ReplaceAll(name, "-", "")) }

// keep returns the members that the shape allows, in ARM's spelling and without nulls.
func (s shape) keep(members map[string]any) map[string]any {
	kept := map[string]any{}
	for key, value := range members {
		f, listed := s[anyKey]
		if listed {
			f.name = key
		} else if f, listed = s[fold(key)]; !listed {
			continue
		}
		if value, ok := f.keep(value); ok {
			kept[f.name] = value
		}
	}
	return kept
}

func (f field) keep(value any) (any, bool) {
	switch value := value.(type) {
	case nil:
		return nil, false
	case map[string]any:
		// An object of nulls stays, empty: it is how the Azure CLI prints ARM's {}.
		return f.members.keep(value), f.members != nil
	case []any:
		kept := []any{}
		for _, element := range value {
			if element, ok := f.keep(element); ok {
				kept = append(kept, element)
			}
		}
		return kept, true
	default:
		text, _ := value.(string)
		return value, f.members == nil && (!f.freeText || !looksSecret(f.name, text))
	}
}

func looksSecret(name, text string) bool {
	if text == "true" || text == "false" { // such as an add-on's enableSecretRotation
		return false
	}
	beforeAt, _, hasAt := strings.Cut(text, "@")
	return redact.SecretName(name) || redact.SecretText(text) || hasAt && strings.Contains(beforeAt, ":")
}
