package cmd

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/statemend/statemend/aks"
	"github.com/statemend/statemend/fixes"
	"github.com/statemend/statemend/internal/backend"
	"github.com/statemend/statemend/internal/render"
	"github.com/statemend/statemend/reconcile"
	"github.com/statemend/statemend/state"
)

// diagnosisFlags are the flags of the commands that run the fixes.
type diagnosisFlags struct {
	fixes     []string
	noProgram bool
	switches  map[string]*bool
	values    map[string]*[]string
}

// add gives the command a flag for each option in the catalogue.
func (f *diagnosisFlags) add(command *cobra.Command) {
	flags := command.Flags()
	flags.StringSliceVar(&f.fixes, "fix", nil, "take only the fix of this `NAME`, and vouch for what only the program could prove (repeatable)")
	flags.BoolVar(&f.noProgram, "no-program", false, "do not run the engine's plan or preview to learn what the program wants")
	f.switches, f.values = map[string]*bool{}, map[string]*[]string{}
	for _, option := range fixes.Options(fixes.Catalogue()) {
		if option.Value == "" {
			f.switches[option.Name] = flags.Bool(option.Name, false, option.Usage)
		} else {
			f.values[option.Name] = flags.StringArray(option.Name, nil, "`"+option.Value+"`: "+option.Usage)
		}
	}
	_ = command.RegisterFlagCompletionFunc("fix", completeFixNames) // The flag exists.
}

// fixArgs collects the options, and returns them as words too, for printed commands.
func (a *app) fixArgs(ctx context.Context, f *diagnosisFlags) (args fixes.Args, words []string, err error) {
	args = fixes.Args{Values: map[string][]string{}, States: map[string]*state.Document{}}
	for _, option := range fixes.Options(fixes.Catalogue()) {
		if isOn := f.switches[option.Name]; isOn != nil && *isOn {
			args.Values[option.Name], words = []string{"true"}, append(words, option.Flag())
		}
		if f.values[option.Name] == nil {
			continue
		}
		for _, value := range *f.values[option.Name] {
			args.Values[option.Name], words = append(args.Values[option.Name], value), append(words, option.Flag(), value)
			if option.IsState {
				if args.States[option.Name], err = a.readState(ctx, value); err != nil {
					return args, nil, fmt.Errorf("%s: %w", option.Flag(), err)
				}
			}
		}
	}
	return args, words, nil
}

// diagnose gathers the evidence that the flags name, and runs the fixes on the session's state.
func (a *app) diagnose(ctx context.Context, s *session, f *diagnosisFlags) (*reconcile.Diagnosis, error) {
	request := reconcile.Request{Fixes: f.fixes, Locked: reconcile.LockOf(ctx, s.Backend, s.doc)}
	if err := fixes.CheckNames(fixes.Catalogue(), f.fixes); err != nil {
		return nil, err
	}
	args, words, err := a.fixArgs(ctx, f)
	if err != nil {
		return nil, err
	}
	request.Args, request.Flags = args, append(a.evidenceWords(), words...)
	request.Binary, request.Runtime = backend.Toolchain(s.Dir, a.target.Engine, s.doc)
	if request.Azure, err = a.observer(); err != nil {
		return nil, err
	}
	if request.Preview, err = a.preview(ctx, s, f.noProgram); err != nil {
		return nil, err
	}
	return reconcile.Diagnose(ctx, s.doc, request)
}

func unreadError(unread []aks.Observation) error {
	others := ""
	if len(unread) > 1 {
		others = " and " + render.Count(len(unread)-1, "other cluster")
	}
	return fmt.Errorf("cannot read %s%s in Azure: %s", unread[0].ID.Describe(), others, unread[0].Reason)
}

// unreadThoughAsked is for the commands that can do without Azure. Having no
// way to sign in only earns a warning, but a read that fails is never clean.
func (a *app) unreadThoughAsked(unread []aks.Observation) error {
	if len(unread) == 0 {
		return nil
	}
	if len(a.liveFiles) == 0 && a.azureClient().HasIdentity() {
		return fmt.Errorf("%w\nTo do without Azure, pass --offline", unreadError(unread))
	}
	a.warn("going on without Azure: %v", unreadError(unread))
	return nil
}
