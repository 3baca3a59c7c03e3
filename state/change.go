package state

import (
	"errors"
	"fmt"
	"slices"

	"github.com/statemend/statemend/internal/splice"
)

// A change rewrites a JSON value that is laid out in the given style.
type change func(data []byte, style splice.Style) ([]byte, error)

var errNoSuchValue = errors.New("there is no such value")

// With returns v with value at path. Missing objects on the way are created.
// Where the path cannot be followed, v is returned as it is.
func (v Value) With(path Path, value Value) Value {
	return v.changed(setting(path, value, nil))
}

// Without returns v without the value at path.
func (v Value) Without(path Path) Value { return v.changed(unsetting(path)) }

func (v Value) changed(apply change) Value {
	if raw, err := apply(v.raw, splice.Style{}); err == nil {
		return Value{raw}
	}
	return v
}

// within applies a change to the value at path.
func within(path Path, apply change) change {
	if len(path) == 0 {
		return apply
	}
	return func(data []byte, style splice.Style) ([]byte, error) {
		index, span, err := findEditable(path[0], data)
		if err != nil {
			return nil, err
		}
		if index < 0 {
			return nil, errNoSuchValue
		}
		inner, err := within(path[1:], apply)(span.In(data), style.Deeper(1))
		if err != nil {
			return nil, err
		}
		return splice.Replace(data, span, inner), nil
	}
}

func findEditable(segment Segment, data []byte) (int, splice.Span, error) {
	if (Value{data}).IsSecret() {
		return -1, splice.Span{}, errors.New("it lies inside a secret")
	}
	return segment.find(data)
}

// setting puts value at path. A new key of the outermost object goes where
// order has it, and any other where sorting would; an index just past the end appends.
func setting(path Path, value Value, order []string) change {
	return func(data []byte, style splice.Style) ([]byte, error) {
		if len(path) == 0 {
			return style.Format(value.raw), nil
		}
		segment := path[0]
		if (Value{data}).IsNull() {
			data = []byte("{}")
			if segment.kind != byKey {
				data = []byte("[]")
			}
		}
		index, span, err := findEditable(segment, data)
		if err != nil {
			return nil, err
		}
		inner, err := setting(path[1:], value, nil)(span.In(data), style.Deeper(1))
		switch {
		case err != nil:
			return nil, err
		case index >= 0:
			return splice.Replace(data, span, inner), nil
		case segment.kind == byKey && splice.IsObject(data):
			return splice.Insert(data, placeOf(segment.text, data, order), segment.text, inner, style), nil
		case segment.kind == byIndex && splice.IsArray(data) && segment.index == (Value{data}).Len():
			return splice.Insert(data, segment.index, "", inner, style), nil
		default:
			return nil, errNoSuchValue
		}
	}
}

func placeOf(key string, object []byte, order []string) int {
	place, rank := 0, slices.Index(order, key)
	for other := range (Value{object}).Members() {
		if order == nil && other > key || rank >= 0 && slices.Index(order, other) > rank {
			break
		}
		place++
	}
	return place
}

func unsetting(path Path) change {
	if len(path) == 0 {
		return func([]byte, splice.Style) ([]byte, error) { return nil, errNoSuchValue }
	}
	return within(path[:len(path)-1], func(data []byte, _ splice.Style) ([]byte, error) {
		index, _, err := findEditable(path[len(path)-1], data)
		if err != nil {
			return nil, err
		}
		if index < 0 {
			return nil, errNoSuchValue
		}
		return splice.Remove(data, index), nil
	})
}

func reordering(path Path, by string, names []string) change {
	return within(path, func(list []byte, _ splice.Style) ([]byte, error) {
		var have []string
		for _, element := range (Value{list}).Elements() {
			have = append(have, element.Get(by).Text())
		}
		order := make([]int, len(names))
		for place, name := range names {
			if order[place] = slices.Index(have, name); order[place] < 0 || slices.Contains(order[:place], order[place]) {
				return nil, fmt.Errorf("the list does not have exactly one element whose %s is %q", by, name)
			}
		}
		if len(order) != len(have) {
			return nil, fmt.Errorf("the order names %d of the list's %d elements", len(order), len(have))
		}
		return splice.Permute(list, order), nil
	})
}
