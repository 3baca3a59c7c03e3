//go:build docgen

package main

import (
	"errors"
	"strings"

	"github.com/statemend/statemend/fixes"
	"github.com/statemend/statemend/internal/render"
)

const fixesIntroduction = "# Fixes\n\n" +
	"A fix recognises one way in which a stack gets stuck, and proposes the smallest change that frees it. " +
	"`statemend diagnose` runs them all. `statemend plan` takes every fix that the evidence proves, or only those named with `--fix NAME`. " +
	"Where the state is not the cause, a fix writes nothing and says what to change in the program or in Azure.\n\n" +
	"`statemend fixes` prints this table, and `statemend fixes NAME` one section.\n\n"

func fixesPage() (string, error) {
	var page strings.Builder
	page.WriteString(fixesIntroduction)
	p := render.Printer{W: &page, Format: render.Markdown}
	err := errors.Join(render.FixList(p, fixes.Catalogue()), render.FixManual(p, fixes.Catalogue()))
	return page.String(), err
}
