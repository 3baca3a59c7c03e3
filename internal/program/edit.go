package program

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/statemend/statemend/fixes"
	"github.com/statemend/statemend/state"
)

// edited returns a file with one edit made. The first result has the block
// realigned, if it was aligned before; the last changes no other line.
func (d declaration) edited(source []byte, edit fixes.ProgramEdit) ([][]byte, error) {
	block, _ := d.in(source)
	if block == nil {
		return [][]byte{source}, nil // An earlier edit removed it.
	}
	e := editor{d, text(source)}
	var result []byte
	var err error
	switch edit.Kind {
	case fixes.EditUndeclare:
		result = e.withoutBlock(block)
	case fixes.EditDependOn:
		result, err = e.listing(block, state.Keys("depends_on"), edit.Value.Text())
	case fixes.EditIgnore:
		result, err = e.listing(block, ignoreChanges(), edit.Path.String())
	case fixes.EditUnignore:
		result, err = e.unignoring(block, edit.Path.String())
	default:
		result, err = e.declaring(block, edit.Path, edit.Value)
	}
	if err != nil {
		return nil, err
	}
	changed, parses := d.in(result)
	if !parses {
		return nil, byHand{d.place(edit), "the block's layout is too unusual to edit"}
	}
	if before := block.Range().SliceBytes(source); changed == nil || !bytes.Equal(hclwrite.Format(before), before) {
		return [][]byte{result}, nil
	}
	return [][]byte{text(result).replacing(changed.Range(), string(hclwrite.Format(changed.Range().SliceBytes(result)))), result}, nil
}

// in finds the declaration's block in a version of its file.
func (d declaration) in(source []byte) (block *hclsyntax.Block, parses bool) {
	file, problems := hclsyntax.ParseConfig(source, d.DefRange.Filename, hcl.InitialPos)
	for _, block := range file.Body.(*hclsyntax.Body).Blocks {
		if block.Type == d.Type && slices.Equal(block.Labels, d.Labels) {
			return block, !problems.HasErrors()
		}
	}
	return nil, !problems.HasErrors()
}

func ignoreChanges() state.Path { return state.Keys("lifecycle").Index(0).Key("ignore_changes") }

// nested returns a body's first block of a type, be it dynamic, or nil.
func nested(body *hclsyntax.Body, kind string) *hclsyntax.Block {
	for _, block := range body.Blocks {
		if block.Type == kind || block.Type == "dynamic" && slices.Equal(block.Labels, []string{kind}) {
			return block
		}
	}
	return nil
}

// An editor makes one edit. Each method returns the whole new file.
type editor struct {
	declaration
	text
}

// descend follows a path through nested blocks for as long as they exist.
func descend(block *hclsyntax.Block, path state.Path) (*hclsyntax.Block, state.Path, error) {
	for len(path) > 2 && path[1].Key() == "" {
		inner := nested(block.Body, path[0].Key())
		if inner == nil {
			break
		}
		if inner.Type == "dynamic" {
			return nil, nil, byHand{inner.TypeRange, path[0].Key() + " is a dynamic block"}
		}
		block, path = inner, path[2:]
	}
	return block, path, nil
}

// adding declares an argument that a block lacks, within any blocks that lead to it.
func (e editor) adding(block *hclsyntax.Block, path state.Path, value string) ([]byte, error) {
	lines := []string{path[len(path)-1].Key() + " = " + value}
	for path = path[:len(path)-1]; len(path) > 0; path = path[:len(path)-2] {
		if len(path) < 2 || path[len(path)-1].Key() != "" {
			return nil, byHand{block.TypeRange, "the block does not set " + path[0].Key()}
		}
		lines = []string{path[len(path)-2].Key() + " {", indented(strings.Join(lines, "\n"), "  "), "}"}
	}
	if len(lines) > 1 {
		return e.withLastLines(block, "\n"+strings.Join(lines, "\n")), nil
	}
	return e.withArgument(block, lines[0]), nil
}

func (e editor) declaring(block *hclsyntax.Block, path state.Path, value state.Value) ([]byte, error) {
	if len(path) == 0 {
		return nil, errors.New("a program edit names no argument")
	}
	block, path, err := descend(block, path)
	if err != nil {
		return nil, err
	}
	wanted, err := ctyOf(value)
	if err != nil {
		return nil, err
	}
	attribute := block.Body.Attributes[path[0].Key()]
	switch {
	case attribute == nil && !value.Exists():
		return e.text, nil
	case attribute == nil:
		return e.adding(block, path, literal(wanted))
	case len(path) > 1:
		return e.declaringIn(attribute.Expr, path[1:], wanted)
	case !value.Exists() && isLiteral(attribute.Expr):
		return e.without(attribute.Range()), nil
	}
	return e.assigning(attribute.Expr, wanted)
}

// declaringIn edits a member of an object, such as a label or a property in azapi's body.
func (e editor) declaringIn(expr hclsyntax.Expression, path state.Path, wanted cty.Value) ([]byte, error) {
	if call, ok := expr.(*hclsyntax.FunctionCallExpr); ok && call.Name == "jsonencode" && len(call.Args) == 1 {
		expr = call.Args[0]
	}
	object, ok := expr.(*hclsyntax.ObjectConsExpr)
	if !ok || path[0].Key() == "" {
		return nil, e.computed(expr)
	}
	items := make([]hcl.Range, len(object.Items))
	at := -1
	for i, item := range object.Items {
		items[i] = hcl.RangeBetween(item.KeyExpr.Range(), item.ValueExpr.Range())
		if key, problems := item.KeyExpr.Value(nil); problems.HasErrors() {
			return nil, e.computed(item.KeyExpr)
		} else if key.RawEquals(cty.StringVal(path[0].Key())) {
			at = i
		}
	}
	switch {
	case at < 0 && wanted == cty.NilVal:
		return e.text, nil
	case at < 0 && len(path) > 1:
		return nil, byHand{object.Range(), "the object does not set " + path[0].Key()}
	case at < 0:
		return e.withItem(object.Range(), items, len(items), objectKey(path[0].Key())+" = "+literal(wanted)), nil
	case len(path) > 1:
		return e.declaringIn(object.Items[at].ValueExpr, path[1:], wanted)
	case wanted == cty.NilVal && isLiteral(object.Items[at].ValueExpr):
		return e.withoutItem(items, at), nil
	}
	return e.assigning(object.Items[at].ValueExpr, wanted)
}

// assigning replaces a literal. A list that only lacks one element keeps its layout and comments.
func (e editor) assigning(expr hclsyntax.Expression, wanted cty.Value) ([]byte, error) {
	if !isLiteral(expr) {
		return nil, e.computed(expr)
	}
	old, _ := expr.Value(nil)
	if old.RawEquals(wanted) {
		return e.text, nil
	}
	if list, ok := expr.(*hclsyntax.TupleConsExpr); ok && wanted.Type().IsTupleType() {
		elements := wanted.AsValueSlice()
		for i, element := range elements {
			if cty.TupleVal(slices.Concat(elements[:i], elements[i+1:])).RawEquals(old) {
				return e.withItem(list.Range(), rangesOf(list), i, literal(element)), nil
			}
		}
	}
	if e.hasComment(expr.Range()) {
		return nil, byHand{expr.Range(), "rewriting the value would lose the comments in it"}
	}
	return e.replacing(expr.Range(), e.continued(literal(wanted), expr.Range())), nil
}

// listing adds a reference to depends_on or ignore_changes.
func (e editor) listing(block *hclsyntax.Block, path state.Path, reference string) ([]byte, error) {
	block, path, err := descend(block, path)
	if err != nil {
		return nil, err
	}
	attribute := block.Body.Attributes[path[0].Key()]
	if attribute == nil {
		return e.adding(block, path, "["+reference+"]")
	}
	list, ok := attribute.Expr.(*hclsyntax.TupleConsExpr)
	if !ok || e.indexOf(list, reference) >= 0 { // What is not a list is `all`.
		return e.text, nil
	}
	return e.withItem(list.Range(), rangesOf(list), len(list.Exprs), reference), nil
}

func (e editor) unignoring(block *hclsyntax.Block, reference string) ([]byte, error) {
	lifecycle := nested(block.Body, "lifecycle")
	if lifecycle == nil || lifecycle.Body.Attributes["ignore_changes"] == nil {
		return e.text, nil
	}
	attribute := lifecycle.Body.Attributes["ignore_changes"]
	list, ok := attribute.Expr.(*hclsyntax.TupleConsExpr)
	if !ok {
		return nil, byHand{attribute.NameRange, "the block ignores all changes"}
	}
	switch at := e.indexOf(list, reference); {
	case at < 0:
		return e.text, nil
	case len(list.Exprs) > 1 || e.hasComment(lifecycle.Range()):
		return e.withoutItem(rangesOf(list), at), nil
	case len(lifecycle.Body.Attributes)+len(lifecycle.Body.Blocks) > 1:
		return e.without(attribute.Range()), nil
	}
	return e.withoutBlock(lifecycle), nil
}

// indexOf finds a reference in a list, where Terraform before 0.12 quoted it.
func (e editor) indexOf(list *hclsyntax.TupleConsExpr, reference string) int {
	return slices.IndexFunc(rangesOf(list), func(at hcl.Range) bool { return strings.Trim(string(at.SliceBytes(e.text)), `"`) == reference })
}

func rangesOf(list *hclsyntax.TupleConsExpr) []hcl.Range {
	ranges := make([]hcl.Range, len(list.Exprs))
	for i, expr := range list.Exprs {
		ranges[i] = expr.Range()
	}
	return ranges
}

func isLiteral(expr hclsyntax.Expression) bool {
	_, problems := expr.Value(nil)
	return !problems.HasErrors() && len(expr.Variables()) == 0
}

// ctyOf is cty.NilVal for an absent value.
func ctyOf(value state.Value) (cty.Value, error) {
	if value.IsOpaque() {
		return cty.NilVal, errors.New("a program edit holds a secret or an unknown value")
	}
	if !value.Exists() {
		return cty.NilVal, nil
	}
	var simple ctyjson.SimpleJSONValue
	err := simple.UnmarshalJSON(value.JSON())
	return simple.Value, err
}

func literal(value cty.Value) string { return string(hclwrite.TokensForValue(value).Bytes()) }

func objectKey(key string) string {
	if hclsyntax.ValidIdentifier(key) && key != "for" {
		return key
	}
	return literal(cty.StringVal(key))
}
