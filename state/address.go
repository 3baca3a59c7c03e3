package state

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/urn"

	"github.com/statemend/statemend/internal/splice"
)

// An Address names one entry of a state.
type Address struct {
	// Name is a Pulumi URN or a Terraform instance address.
	Name string
	// Variant tells apart entries that share a name: "delete" for Pulumi's
	// pending-delete copy, the key of a deposed Terraform object, and a number
	// after either for further duplicates. The living entry has none.
	Variant string
}

// String is the name, followed by #variant if there is one.
func (a Address) String() string {
	if a.Variant == "" {
		return a.Name
	}
	return a.Name + "#" + a.Variant
}

// Short is the resource's own name: a URN's last part, or a Terraform
// address's resource name.
func (a Address) Short() string {
	if name := urn.URN(a.Name); name.IsValid() {
		return name.Name()
	}
	if instance, err := ParseInstance(a.Name); err == nil {
		return instance.Name
	}
	return a.Name
}

// An Instance is a Terraform address in its parts.
type Instance struct {
	Module     string // such as module.aks["demo"]; empty for the root
	Data       bool
	Type, Name string
	Key        Value // absent, a number or a string
}

const (
	identifier  = `[\pL_][\pL\pN\pM_-]*`
	instanceKey = `\[(?:\d+|"(?:[^"\\]|\\.)*")\]`
)

var (
	instanceAddress = regexp.MustCompile(`^((?:module\.` + identifier + `(?:` + instanceKey + `)?\.)*)(data\.)?(` +
		identifier + `)\.(` + identifier + `)(` + instanceKey + `)?$`)
	instanceKeys = regexp.MustCompile(instanceKey)
)

// ParseInstance reads a Terraform resource or instance address.
func ParseInstance(text string) (Instance, error) {
	parts := instanceAddress.FindStringSubmatch(text)
	if parts == nil || parts[2] == "" && (parts[3] == "module" || parts[3] == "data") || !utf8.ValidString(text) {
		return Instance{}, fmt.Errorf(`%q is not a Terraform resource address, such as module.aks.TYPE.NAME["key"]`, text)
	}
	instance := Instance{Module: strings.TrimSuffix(parts[1], "."), Data: parts[2] != "", Type: parts[3], Name: parts[4]}
	if parts[5] == "" {
		return instance, nil
	}
	key := parts[5][1 : len(parts[5])-1]
	if index, err := strconv.Atoi(key); err == nil {
		instance.Key = ValueOf(index)
	} else if name, err := strconv.Unquote(key); err == nil && utf8.ValidString(name) {
		instance.Key = Value{splice.Quote(strings.NewReplacer("$${", "${", "%%{", "%{").Replace(name))}
	} else {
		return Instance{}, fmt.Errorf("%q has an instance key that is neither a count nor a quoted string", text)
	}
	return instance, nil
}

func (i Instance) String() string { return i.block() + i.keyText() }

// Config is the address without any instance key, as `dependencies` spells it.
func (i Instance) Config() string {
	if strings.Contains(i.Module, "[") {
		i.Module = instanceKeys.ReplaceAllString(i.Module, "")
	}
	return i.block()
}

func (i Instance) block() string {
	address := i.Type + "." + i.Name
	if i.Data {
		address = "data." + address
	}
	if i.Module != "" {
		address = i.Module + "." + address
	}
	return address
}

// keyText quotes a key as HCL does, which is how plans spell addresses.
func (i Instance) keyText() string {
	switch {
	case i.Key.IsNull():
		return ""
	case i.Key.raw[0] != '"':
		return "[" + string(i.Key.raw) + "]"
	}
	key := string(splice.Unquote(i.Key.raw))
	quoted := []byte(`["`)
	for at, r := range key {
		switch escape := strings.IndexRune("\n\r\t\"\\", r); {
		case escape >= 0:
			quoted = append(quoted, '\\', `nrt"\`[escape])
		case (r == '$' || r == '%') && strings.HasPrefix(key[at+1:], "{"):
			quoted = append(quoted, byte(r), byte(r))
		case unicode.IsPrint(r):
			quoted = utf8.AppendRune(quoted, r)
		case r <= 0xffff:
			quoted = fmt.Appendf(quoted, `\u%04x`, r)
		default:
			quoted = fmt.Appendf(quoted, `\U%08x`, r)
		}
	}
	return string(quoted) + `"]`
}

func (i Instance) mode() string {
	if i.Data {
		return "data"
	}
	return "managed"
}

// compareBlocks is the order in which Terraform writes resources.
func compareBlocks(a, b Instance) int {
	return cmp.Or(cmp.Compare(a.Module, b.Module), cmp.Compare(a.mode(), b.mode()),
		cmp.Compare(a.Type, b.Type), cmp.Compare(a.Name, b.Name))
}

// compareKeys is the order in which Terraform writes a resource's instances.
func compareKeys(a, b Instance) int {
	left, _ := a.Key.Int()
	right, _ := b.Key.Int()
	return cmp.Or(cmp.Compare(left, right), cmp.Compare(a.Key.Text(), b.Key.Text()))
}
