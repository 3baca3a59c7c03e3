package state

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"math/big"
	"slices"
	"strconv"

	"github.com/statemend/statemend/internal/splice"
)

// Equal compares by meaning: layout, key order, the spelling of numbers and
// null against empty do not count. Secrets are equal only if stored alike.
func (v Value) Equal(other Value) bool {
	return bytes.Equal(v.raw, other.raw) || bytes.Equal(canon{}.of(v), canon{}.of(other))
}

// canon writes values in a form in which equal meanings have equal bytes.
type canon struct {
	// asImported also discounts what `pulumi stack import` does: it rounds
	// numbers to float64 and encrypts every secret anew.
	asImported bool
}

func (c canon) of(v Value) []byte {
	switch {
	case v.IsEmpty():
		return nil
	case c.asImported && v.IsSecret():
		return []byte(secretJSON)
	case v.IsObject():
		var members [][]byte
		for item := range splice.Items(v.raw) {
			if value := c.of(Value{item.Value.In(v.raw)}); value != nil {
				members = append(members, slices.Concat(c.text(item.Key.In(v.raw)), value))
			}
		}
		if members == nil {
			return nil
		}
		slices.SortFunc(members, bytes.Compare)
		return slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}"))
	case v.IsList():
		list := []byte("[")
		for _, element := range v.Elements() {
			list = append(append(list, c.of(element)...), ',')
		}
		return append(list, ']')
	case v.raw[0] == '"':
		return c.text(v.raw)
	case v.raw[0] == 't' || v.raw[0] == 'f':
		return v.raw
	default:
		return c.number(string(v.raw))
	}
}

func (canon) text(quoted []byte) []byte {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted
	}
	return splice.Quote(string(splice.Unquote(quoted)))
}

func (c canon) number(text string) []byte {
	if c.asImported {
		number, _ := strconv.ParseFloat(text, 64)
		return strconv.AppendFloat(nil, number, 'g', -1, 64)
	}
	const terraformPrecision = 512
	number, _, err := big.ParseFloat(text, 10, terraformPrecision, big.ToNearestEven)
	if err != nil {
		return []byte(text)
	}
	return number.Append(nil, 'p', 0)
}

// Meaning is a digest of the resources and outputs that stays the same when an
// engine imports the document and exports it again. It leaves out what engines
// rewrite or drop: order, unknown fields, timestamps, the serial, pending
// operations and the content of Pulumi's secrets.
func (d *Document) Meaning() string {
	form := canon{asImported: d.engine == Pulumi}
	digests := make([][]byte, 0, len(d.resources))
	for _, resource := range d.resources {
		sum := sha256.Sum256(resource.meaning(form))
		digests = append(digests, sum[:])
	}
	slices.SortFunc(digests, bytes.Compare)
	sum := sha256.New()
	for name, output := range d.Root().Get("outputs").Members() {
		digests = append(digests, append(splice.Quote(name), form.of(output.Get("value"))...))
	}
	slices.SortFunc(digests[len(d.resources):], bytes.Compare)
	sum.Write(bytes.Join(digests, nil))
	return digest(sum)
}

func (r *Resource) meaning(form canon) []byte {
	fields := [][]byte{splice.Quote(r.Address.Name)}
	for key, value := range r.Entry().Members() {
		switch key {
		case "created", "modified", "sourcePosition", "stackTrace", "hideDiff", "customTimeouts",
			"identity", "identity_schema_version", "sensitive_attributes":
			continue
		case "dependencies":
			value = ValueOf(slices.Sorted(slices.Values(value.Texts())))
		}
		if text := form.of(value); text != nil && string(text) != "false" && slices.Contains(r.engine().fieldOrder(), key) {
			fields = append(fields, append(splice.Quote(key), text...))
		}
	}
	slices.SortFunc(fields[1:], bytes.Compare)
	return bytes.Join(fields, nil)
}

// Fingerprint is a digest of the whole document, which binds a patch to it. It
// ignores layout, the choice of escapes in strings, and two fields that change
// with every `terraform state pull`.
func (d *Document) Fingerprint() string { return d.fingerprint() }

func (d *Document) computeFingerprint() string {
	stable := *d
	for _, key := range []string{"terraform_version", "check_results"} {
		if index, _ := splice.Find(stable.envelope, key); index >= 0 {
			stable.envelope = splice.Remove(stable.envelope, index)
		}
	}
	sum := sha256.New()
	var compact []byte
	stable.emit(func(tokens []byte) {
		if compact = splice.AppendCompact(compact, tokens); len(compact) > 32<<10 {
			sum.Write(splice.Respell(compact))
			compact = compact[:0]
		}
	})
	sum.Write(splice.Respell(compact))
	return digest(sum)
}

func digest(sum hash.Hash) string { return "sha256:" + hex.EncodeToString(sum.Sum(nil)) }
