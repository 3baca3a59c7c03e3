package input

import (
	"bytes"
	"errors"

	"golang.org/x/text/encoding/unicode"
)

// Text returns data as UTF-8 without a byte-order mark, decompressed if need be.
func Text(data []byte) ([]byte, error) {
	data, err := decompress(data)
	if err != nil {
		return nil, err
	}
	if order, isWide := utf16Order(data); isWide {
		if len(data)%2 != 0 {
			return nil, errors.New("the UTF-16 text ends in half a character, so the file is truncated")
		}
		if data, err = unicode.UTF16(order, unicode.IgnoreBOM).NewDecoder().Bytes(data); err != nil {
			return nil, err
		}
	}
	return bytes.TrimLeft(data, "\ufeff"), nil
}

// utf16Order recognises UTF-16 by its mark or, without one, by the zero half
// of its first two characters.
func utf16Order(data []byte) (order unicode.Endianness, isWide bool) {
	switch {
	case len(data) < 2:
		return order, false
	case data[0] == 0xff && data[1] == 0xfe:
		return unicode.LittleEndian, true
	case data[0] == 0xfe && data[1] == 0xff:
		return unicode.BigEndian, true
	case len(data) < 4:
		return order, false
	case data[0] != 0 && data[1] == 0 && data[2] != 0 && data[3] == 0:
		return unicode.LittleEndian, true
	default:
		return unicode.BigEndian, data[0] == 0 && data[1] != 0 && data[2] == 0 && data[3] != 0
	}
}
