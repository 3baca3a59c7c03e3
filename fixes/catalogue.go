package fixes

// Catalogue returns the built-in fixes. Append to it to add your own.
func Catalogue() []Fix {
	return []Fix{
		// Repair and settle.
		repairReferences(),

		// Remove and rename.
		repointSystemPool(),

		// Adopt.
		adoptPool(),

		// Edit and reorder.

		// Advise.
		alignVersions(),
		declareInjectedValues(),
		finishRotation(),
		releaseNodeCount(),
	}
}
