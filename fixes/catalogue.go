package fixes

// Catalogue returns the built-in fixes. Append to it to add your own.
func Catalogue() []Fix {
	return []Fix{
		// Repair and settle.

		// Remove and rename.

		// Adopt.

		// Edit and reorder.

		// Advise.
	}
}
