package state

import "errors"

// RecordPending makes an entry of what a pending operation recorded, in the
// place of the URN's living entry if there is one. ordinal counts the operations
// on that URN from zero. The operation stays pending.
func (e *Editor) RecordPending(urn string, ordinal int) error {
	for _, operation := range (Value{e.envelope}).At(e.base.pendingPath()).Elements() {
		if operation.Get("resource", "urn").Text() != urn {
			continue
		}
		if ordinal--; ordinal != -1 {
			continue
		}
		if address := (Address{Name: urn}); e.taken(address) {
			return e.Replace(address, operation.Get("resource"))
		}
		return e.Add(Address{Name: urn}, "", operation.Get("resource"))
	}
	return errors.New("it has no such pending operation")
}
