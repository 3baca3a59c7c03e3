package splice_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"testing"

	"github.com/statemend/statemend/internal/splice"
)

func seed(f *testing.F) {
	for _, text := range []string{
		`{}`, `[ ]`, `[1]`, `{"a":1}`, `[1, "]\\" ,{"b" : [ null ]} , -1e3]`, `{"\u0061\"":"\\\\","":{"}":"{"}}`,
		"{\r\n\t\"a\": [\r\n\t\t1\r\n\t],\r\n\t\"b\": 2\r\n}", "{\n \r \"a\":1}", "[\n                1,\n                2\n]",
		`{"a":1,"a":2}`, `{"a":`, `[1,]`, "\"\xff\"", `{"a":1}}`,
	} {
		f.Add([]byte(text), uint8(1))
	}
}

// scan descends into every container, as the parsers do into some.
func scan(s *splice.Scanner) (splice.Span, error) {
	if s.Peek() != '{' && s.Peek() != '[' {
		return s.Value()
	}
	return s.Each(func(string) error {
		_, err := scan(s)
		return err
	})
}

func FuzzScanner(f *testing.F) {
	seed(f)
	f.Fuzz(func(t *testing.T, data []byte, _ uint8) {
		span, err := scan(splice.NewScanner(data, 0))
		if err != nil {
			if located, ok := errors.AsType[*splice.SyntaxError](err); !ok || located.Line < 1 || located.Column < 1 || splice.Valid(data) {
				t.Fatalf("%q: %v", data, err)
			}
			return
		}
		var compact bytes.Buffer
		if err := json.Compact(&compact, span.In(data)); err != nil {
			t.Fatalf("accepted %q: %v", span.In(data), err)
		}
		if got := splice.AppendCompact(nil, span.In(data)); !bytes.Equal(got, compact.Bytes()) {
			t.Fatalf("%q compacts to %q, not %q", data, got, &compact)
		}
	})
}

// items returns the text of each key and value, and checks that they make up the container.
func items(t *testing.T, container []byte) []string {
	t.Helper()
	if !splice.Valid(container) {
		t.Fatalf("%q is not valid", container)
	}
	var texts []string
	var parts [][]byte
	for item := range splice.Items(container) {
		if !splice.Valid(item.Value.In(container)) {
			t.Fatalf("%q is not an item of %q", item.Value.In(container), container)
		}
		texts = append(texts, string(item.Key.In(container))+string(item.Value.In(container)))
		parts = append(parts, container[item.Key.Start:item.Value.End])
	}
	joined := slices.Concat(container[:1], bytes.Join(parts, []byte(",")), container[len(container)-1:])
	if !bytes.Equal(splice.AppendCompact(nil, joined), splice.AppendCompact(nil, container)) {
		t.Fatalf("the items of %q are %q", container, texts)
	}
	return texts
}

func FuzzSplice(f *testing.F) {
	seed(f)
	f.Fuzz(func(t *testing.T, data []byte, choice uint8) {
		data = bytes.Trim(data, " \t\r\n")
		if !splice.Valid(data) || !splice.IsObject(data) && !splice.IsArray(data) {
			return
		}
		if taken, _ := splice.Find(data, "new"); taken >= 0 {
			return
		}
		original, before := bytes.Clone(data), items(t, data)
		want := func(edit string, got []byte, wanted []string) {
			if !slices.Equal(items(t, got), wanted) || !bytes.Equal(data, original) {
				t.Fatalf("%s of %q gives %q", edit, original, got)
			}
		}
		style, at := splice.StyleOf(data), int(choice)%(len(before)+1)
		value := style.Deeper(1).Format([]byte(`{"x":[1.0]}`))
		added := string(value)
		if splice.IsObject(data) {
			added = `"new"` + added
		}
		inserted := splice.Insert(data, at, "new", value, style)
		want("insert", inserted, slices.Insert(slices.Clone(before), at, added))
		if restored := splice.Remove(inserted, at); len(before) > 0 && !bytes.Equal(restored, data) {
			t.Fatalf("inserting and removing turns %q into %q", data, restored)
		}
		if at == len(before) {
			return
		}
		want("remove", splice.Remove(data, at), slices.Delete(slices.Clone(before), at, at+1))
		order := make([]int, len(before))
		for i := range order {
			order[i] = (i + at) % len(before)
		}
		want("permute", splice.Permute(data, order), slices.Concat(before[at:], before[:at]))
		if same := splice.Map(data, func(_ string, value []byte) []byte { return value }); !bytes.Equal(same, data) {
			t.Fatalf("mapping %q to itself gives %q", data, same)
		}
	})
}
