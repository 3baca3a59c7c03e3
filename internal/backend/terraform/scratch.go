package terraform

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"

	"github.com/statemend/statemend/internal/backend/mirror"
	"github.com/statemend/statemend/internal/backend/process"
	"github.com/statemend/statemend/state"
)

// overrideName sorts after the user's own override files, and the last backend block wins.
const overrideName = "~statemend_override.tf.json"

// A scratch is the program in a mirror, with a data directory and a local backend of its own.
// That data directory never learns of the real backend. So if the override were ever to lose,
// the engine would stop and ask for init; it could not reach the real state.
type scratch struct {
	*mirror.Mirror
	cli       cli
	stateFile string
	encrypted bool
}

// inScratch runs work in a fresh scratch, and removes that afterwards.
func (w *Workspace) inScratch(ctx context.Context, overlay map[string][]byte, work func(*scratch) error) (err error) {
	m, err := mirror.New()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, m.Close()) }()

	s := &scratch{Mirror: m, cli: w.cli, encrypted: w.encrypted}
	s.cli.Dir = m.Path(w.options.Dir)
	s.cli.Env = s.cli.Env.With(process.Env{"TF_DATA_DIR": m.Private("data")})
	if err := s.copyProgram(w.data, overlay); err != nil {
		return err
	}
	if err := s.useOwnBackend(ctx, w.data, w.name); err != nil {
		return fmt.Errorf("set up a scratch backend: %w", err)
	}
	return work(s)
}

// copyProgram copies the root and every module, and borrows the installed providers.
func (s *scratch) copyProgram(data dataDir, overlay map[string][]byte) error {
	modules, err := data.modules()
	if err != nil {
		return err
	}
	dirs := []string{data.workDir}
	for i, module := range modules.Modules {
		dir := within(data.workDir, module.Dir)
		if exists(dir) {
			dirs = append(dirs, dir)
		}
		if filepath.IsAbs(module.Dir) {
			modules.Modules[i].Dir = s.Path(dir)
		}
	}
	ownState := []string{filepath.Join(data.workDir, stateFileName), filepath.Join(data.workDir, workspacesName)}
	for _, dir := range dirs {
		if err := s.Copy(dir, append(ownState, data.path)...); err != nil {
			return err
		}
	}
	if err := errors.Join(s.Remove(ownState[0]), s.Remove(ownState[1]), s.Overlay(data.workDir, overlay)); err != nil {
		return err
	}
	if err := s.turnOffRegistration(dirs); err != nil {
		return err
	}

	encoded, err := json.Marshal(modules)
	if err != nil {
		return err
	}
	return mirror.WriteFile(s.Private("data", "modules", "modules.json"), encoded)
}

// useOwnBackend runs init in a directory that holds only the override,
// where it has nothing to download and no state to migrate.
func (s *scratch) useOwnBackend(ctx context.Context, data dataDir, workspace string) error {
	local := map[string]string{"path": s.Private(stateFileName), "workspace_dir": s.Private(workspacesName)}
	override, err := json.Marshal(map[string]map[string]map[string]map[string]string{"terraform": {"backend": {"local": local}}})
	if err != nil {
		return err
	}
	setup := s.cli
	setup.Dir = s.Private("setup")
	setup.Env = setup.Env.Without(encryptionVariable).With(process.Env{"TF_DATA_DIR": s.Private("setup", "data")})
	if err := mirror.WriteFile(filepath.Join(setup.Dir, overrideName), override); err != nil {
		return err
	}
	if err := setup.initialise(ctx); err != nil {
		return err
	}
	err = errors.Join(
		os.Rename(s.Private("setup", "data", stateFileName), s.Private("data", stateFileName)),
		s.Write(filepath.Join(data.workDir, overrideName), override),
		mirror.WriteFile(s.Private("data", "environment"), []byte(workspace)),
	)
	if providers := filepath.Join(data.path, "providers"); err == nil && exists(providers) {
		if err = os.Symlink(providers, s.Private("data", "providers")); err != nil {
			err = os.CopyFS(s.Private("data", "providers"), os.DirFS(providers)) // Windows may forbid links
		}
	}
	if err != nil {
		return err
	}
	own, err := readDataDir(s.cli.Dir, s.cli.Env)
	s.stateFile = own.localFile(workspace)
	return err
}

// store makes doc the scratch state. Only the engine can encrypt it, and gets it through stdin.
func (s *scratch) store(ctx context.Context, doc *state.Document) error {
	if s.encrypted {
		return s.cli.push(ctx, doc)
	}
	return mirror.WriteFile(s.stateFile, doc.Bytes())
}

// load returns the state that the engine sees here.
func (s *scratch) load(ctx context.Context, name string) (*state.Document, error) {
	data, err := s.cli.pull(ctx)
	if err != nil {
		return nil, err
	}
	return state.Parse(name, data)
}
