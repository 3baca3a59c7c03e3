package input

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"unicode/utf16"
	"unicode/utf8"
)

// Text returns data as UTF-8 without a byte-order mark, decompressed if need be.
func Text(data []byte) ([]byte, error) {
	data, err := decompress(data)
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(data, []byte("\xff\xfe\x00\x00")) || bytes.HasPrefix(data, []byte("\x00\x00\xfe\xff")) {
		return nil, errors.New("this text is UTF-32; save it as UTF-8")
	}
	if order := utf16Order(data); order != nil {
		if data, err = fromUTF16(data, order); err != nil {
			return nil, err
		}
	}
	return bytes.TrimLeft(data, "\ufeff"), nil
}

// utf16Order recognises UTF-16 by its mark or, without one, by the zero half
// of its first two characters. It is nil for any other text.
func utf16Order(data []byte) binary.ByteOrder {
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		isASCII := func(at int) bool { return len(data) >= at+2 && order.Uint16(data[at:])-1 < utf8.RuneSelf }
		if len(data) >= 2 && order.Uint16(data) == 0xfeff || isASCII(0) && isASCII(2) {
			return order
		}
	}
	return nil
}

// fromUTF16 refuses what other decoders replace with U+FFFD, since that would be written back.
func fromUTF16(data []byte, order binary.ByteOrder) ([]byte, error) {
	if len(data)%2 != 0 {
		return nil, BrokenError{errors.New("the UTF-16 text ends in half a character, so the file is truncated")}
	}
	text := make([]byte, 0, len(data)/2+len(data)/64)
	for at := 0; at < len(data); at += 2 {
		r := rune(order.Uint16(data[at:]))
		if utf16.IsSurrogate(r) {
			if at += 2; at < len(data) {
				r = utf16.DecodeRune(r, rune(order.Uint16(data[at:])))
			}
			if r <= 0xffff {
				return nil, BrokenError{fmt.Errorf("line %d: the UTF-16 text has half a character, so the file is damaged", bytes.Count(text, []byte("\n"))+1)}
			}
		}
		if text = utf8.AppendRune(text, r); int64(len(text)) > MaxBytes {
			return nil, errTooLarge
		}
	}
	return text, nil
}
