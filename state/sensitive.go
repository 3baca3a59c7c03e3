package state

import "github.com/statemend/statemend/internal/splice"

// sensitivePath reads one path of Terraform's sensitive_attributes.
func sensitivePath(steps Value) Path {
	var path Path
	for _, step := range steps.Elements() {
		key := step.Get("value")
		if key.IsObject() {
			key = key.Get("value")
		}
		if index, isIndex := key.Int(); isIndex {
			path = path.Index(index)
		} else {
			path = path.Key(key.Text())
		}
	}
	return path
}

// concealAt marks what path leads to as secret. Where the path cannot be
// followed, as into a set, it conceals the whole of the value reached so far.
func concealAt(v Value, path Path) Value {
	if v.IsEmpty() {
		return v
	}
	if len(path) == 0 {
		return Value{[]byte(secretJSON)}
	}
	index, span, _ := path[0].find(v.raw)
	switch {
	case index >= 0:
		return Value{splice.Replace(v.raw, span, concealAt(Value{span.In(v.raw)}, path[1:]).raw)}
	case v.IsObject() && v.Len() == 2 && v.member("type").Exists() && v.member("value").Exists():
		// A dynamic attribute is stored inside a wrapper that its paths leave out.
		return concealAt(v, append(Keys("value"), path...))
	case v.IsObject() && path[0].kind == byKey:
		return v
	default:
		return Value{[]byte(secretJSON)}
	}
}
