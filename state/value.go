package state

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"math"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/sig"

	"github.com/statemend/statemend/internal/splice"
)

// A Value is a piece of JSON whose shape belongs to a provider. The zero Value
// is absent. Looking inside a secret or an unknown yields that same value, so
// one check at the end of a chain of lookups is enough.
type Value struct{ raw []byte }

// Previews of both engines mark secrets and unknowns the way Pulumi's state does.
const (
	secretJSON  = `{"` + sig.Key + `":"` + sig.Secret + `"}`
	unknownJSON = `"` + sig.UnknownStringValue + `"`
)

// ParseValue reads one JSON value.
func ParseValue(data []byte) (Value, error) {
	if !splice.Valid(data) {
		return Value{}, errors.New("not valid JSON")
	}
	return Value{bytes.TrimSpace(data)}, nil
}

// ValueOf encodes a Go value, with map keys sorted. It panics if that is not
// possible, which is a mistake in the calling code.
func ValueOf[T any](value T) Value {
	raw, err := json.Marshal(value, json.Deterministic(true))
	if err != nil {
		panic(fmt.Sprintf("state.ValueOf: %v", err))
	}
	return Value{raw}
}

// MarshalJSON returns the value's JSON, secrets included; null if it is absent.
func (v Value) MarshalJSON() ([]byte, error) {
	if !v.Exists() {
		return []byte("null"), nil
	}
	return v.raw, nil
}

// UnmarshalJSON keeps a copy of data.
func (v *Value) UnmarshalJSON(data []byte) error {
	v.raw = splice.AppendCompact(nil, data)
	return nil
}

// JSON is the value's text as stored, secrets included. Do not modify it.
func (v Value) JSON() []byte { return v.raw }

// Exists reports whether the value is present, even as null.
func (v Value) Exists() bool { return len(v.raw) > 0 }

// IsZero reports whether the value is absent, for omitzero.
func (v Value) IsZero() bool { return !v.Exists() }

// IsNull reports whether the value is absent or null.
func (v Value) IsNull() bool { return !v.Exists() || v.raw[0] == 'n' }

// IsEmpty reports whether the value is absent, null, "", [] or {}.
func (v Value) IsEmpty() bool {
	for range splice.Items(v.raw) {
		return false
	}
	return v.IsNull() || v.IsObject() || v.IsList() || string(v.raw) == `""`
}

// IsObject reports whether the value is an object, as a secret is too.
func (v Value) IsObject() bool { return splice.IsObject(v.raw) }

// IsList reports whether the value is a list.
func (v Value) IsList() bool { return splice.IsArray(v.raw) }

// IsText reports whether the value is a known string.
func (v Value) IsText() bool { return v.Exists() && v.raw[0] == '"' && !v.IsUnknown() }

// IsSecret reports whether the value is marked as secret.
func (v Value) IsSecret() bool {
	// Searching first is much quicker than walking the members.
	return v.IsObject() && bytes.Contains(v.raw, []byte(sig.Secret)) && v.member(sig.Key).Text() == sig.Secret
}

// IsUnknown reports whether the value will be known only after an update.
func (v Value) IsUnknown() bool { return string(v.raw) == unknownJSON }

// IsOpaque reports whether any part of the value is secret or unknown.
func (v Value) IsOpaque() bool {
	return bytes.Contains(v.raw, []byte(sig.Secret)) || bytes.Contains(v.raw, []byte(unknownJSON))
}

// Get looks a value up through nested objects.
func (v Value) Get(keys ...string) Value {
	for _, key := range keys {
		if v.IsUnknown() || v.IsSecret() {
			return v
		}
		v = v.member(key)
	}
	return v
}

// At looks a value up by path.
func (v Value) At(path Path) Value {
	for _, segment := range path {
		if v.IsUnknown() || v.IsSecret() {
			return v
		}
		index, span, _ := segment.find(v.raw)
		if index < 0 {
			return Value{}
		}
		v = Value{span.In(v.raw)}
	}
	return v
}

// member looks inside any object, a secret's envelope included.
func (v Value) member(key string) Value {
	index, item := splice.Find(v.raw, key)
	if index < 0 {
		return Value{}
	}
	return Value{item.Value.In(v.raw)}
}

// Members yields an object's members in their stored order, and none of a secret's.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if !v.IsObject() || v.IsSecret() {
			return
		}
		for item := range splice.Items(v.raw) {
			if !yield(string(splice.Unquote(item.Key.In(v.raw))), Value{item.Value.In(v.raw)}) {
				return
			}
		}
	}
}

// Elements returns a list's elements.
func (v Value) Elements() []Value {
	if !v.IsList() {
		return nil
	}
	var elements []Value
	for item := range splice.Items(v.raw) {
		elements = append(elements, Value{item.Value.In(v.raw)})
	}
	return elements
}

// Len counts a list's elements or an object's members.
func (v Value) Len() int {
	count := 0
	for range splice.Items(v.raw) {
		count++
	}
	return count
}

// Text is the value of a known string, and otherwise "".
func (v Value) Text() string {
	if v.IsUnknown() {
		return ""
	}
	return string(splice.Unquote(v.raw))
}

// Texts returns the known strings in a list.
func (v Value) Texts() []string {
	var texts []string
	for _, element := range v.Elements() {
		if element.IsText() {
			texts = append(texts, element.Text())
		}
	}
	return texts
}

// Int is the value of a whole number.
func (v Value) Int() (int, bool) {
	number, err := strconv.ParseFloat(string(v.raw), 64)
	if err != nil || number != math.Trunc(number) || math.Abs(number) > 1<<53 {
		return 0, false
	}
	return int(number), true
}

// Bool reports whether the value is true.
func (v Value) Bool() bool { return string(v.raw) == "true" }
