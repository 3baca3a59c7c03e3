package state

import (
	"errors"
	"fmt"
	"slices"

	"github.com/statemend/statemend/internal/splice"
)

// Before 3.x, azure-native keeps a secret copy of a resource's inputs in
// outputs.__inputs and may diff against that (pulumi-azure-native#2775, #3772),
// so an edit of the inputs alone would do nothing.

func inputsCopyPath() Path { return Keys("outputs", "__inputs") }

// Pulumi serialises a secret's content this way.
func secretStyle() splice.Style { return splice.Style{EscapeHTML: true} }

// mirror repeats a change of the input named key on the copy in entry, whose
// inputs have been changed already.
func (e *Editor) mirror(r *Resource, entry []byte, key string, apply change) ([]byte, error) {
	secret := Value{entry}.At(inputsCopyPath())
	if !secret.IsObject() || (Value{entry}).Get("outputs").IsSecret() {
		return entry, nil
	}
	content, err := e.base.Reveal(secret)
	if err != nil && majorOf(e.base.ProviderVersion(r)) >= 3 || err == nil && !content.IsObject() {
		return entry, nil // The provider makes no use of this copy.
	}
	if err != nil {
		return nil, fmt.Errorf("outputs.__inputs must change with the inputs, and is %w", err)
	}
	changed, err := apply(content.raw, secretStyle())
	if err != nil {
		// The two had drifted apart, so bring the whole input over.
		if changed, err = copyInput(content, key, Value{entry}.Get("inputs", key)); err != nil {
			return nil, err
		}
	}
	return e.storeCopy(entry, secret, Value{changed})
}

func copyInput(content Value, key string, value Value) ([]byte, error) {
	switch {
	case value.IsOpaque():
		return nil, errors.New("outputs.__inputs differs from the inputs where they hold a secret; `pulumi refresh` brings them together")
	case value.Exists():
		return setting(Keys(key), value, nil)(content.raw, secretStyle())
	default:
		return content.Without(Keys(key)).raw, nil
	}
}

func (e *Editor) storeCopy(entry []byte, like, content Value) ([]byte, error) {
	style := e.base.entryStyle()
	secret, err := e.base.reseal(like, content, splice.Style{})
	if err != nil {
		return nil, fmt.Errorf("outputs.__inputs must be written, and the state is %w", err)
	}
	return setting(inputsCopyPath(), secret, Pulumi.fieldOrder())(entry, style)
}

// CopyInputs gives a Pulumi resource the secret copy of its inputs that
// azure-native keeps before 3.x.
func (e *Editor) CopyInputs(address Address) error {
	return e.rewrite(address, func(r *Resource) ([]byte, error) {
		// Early azure-nextgen kept its copies bare (pulumi#5973), which takes no key.
		if slices.ContainsFunc(e.base.resources, func(other *Resource) bool {
			copied := other.Entry().At(inputsCopyPath())
			return other.Provider == r.Provider && copied.IsObject() && !copied.IsSecret()
		}) {
			return setting(inputsCopyPath(), r.Inputs(), Pulumi.fieldOrder())(r.raw, e.base.entryStyle())
		}
		inputs, err := e.base.nestSecrets(r.Inputs())
		if err != nil {
			return nil, fmt.Errorf("outputs.__inputs must be written, and an input is %w", err)
		}
		return e.storeCopy(r.raw, e.blankSecret(), Value{secretStyle().Format(inputs.raw)})
	})
}

// nestSecrets prepares v for going inside a secret, where Pulumi stores the
// secrets that it holds without encrypting them again.
func (d *Document) nestSecrets(v Value) (Value, error) {
	if v.IsSecret() {
		content, err := d.Reveal(v)
		if err != nil || !v.member("ciphertext").Exists() {
			return v, err
		}
		_, item := splice.Find(v.raw, "ciphertext")
		return Value{splice.Replace(v.raw, item.Value, splice.Quote(string(content.raw)))}, nil
	}
	var failure error
	nested := splice.Map(v.raw, func(_ string, value []byte) []byte {
		inner, err := d.nestSecrets(Value{value})
		if err != nil {
			failure = err
		}
		return inner.raw
	})
	if nested == nil {
		return v, failure
	}
	return Value{nested}, failure
}
