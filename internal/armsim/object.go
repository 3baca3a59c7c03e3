package armsim

import (
	"maps"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

func encode(v any) []byte {
	data, err := json.Marshal(v, json.Deterministic(true), jsontext.WithIndent("  "))
	if err != nil {
		panic("armsim: a value is not JSON: " + err.Error())
	}
	return append(data, '\n')
}

// clone copies deeply, and turns Go's numbers, slices and maps into JSON's.
func clone(o Object) Object {
	copied := Object{}
	if err := json.Unmarshal(encode(o), &copied); err != nil {
		panic("armsim: " + err.Error())
	}
	return copied
}

// merged lays objects over one another, the last on top.
func merged(layers ...Object) Object {
	all := Object{}
	for _, layer := range layers {
		maps.Copy(all, layer)
	}
	return all
}

// given keeps the members that a caller really set: ARM echoes no empty values.
func given(o Object) Object {
	set := merged(o)
	maps.DeleteFunc(set, func(_ string, v any) bool {
		switch v := v.(type) {
		case []any:
			return len(v) == 0
		case Object:
			return len(v) == 0
		}
		return v == nil || v == ""
	})
	return set
}

func object(v any) Object { o, _ := v.(Object); return o }
func list(v any) []any    { l, _ := v.([]any); return l }
func text(v any) string   { s, _ := v.(string); return s }
