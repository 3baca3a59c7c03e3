package pulumi

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/sig"

	"github.com/statemend/statemend/state"
)

// revealed opens secrets of any provider by having the CLI do it. It maps ciphertext to plaintext.
type revealed func() (map[string]string, error)

func (r revealed) Open(ciphertext string) (string, error) {
	plaintexts, err := r()
	if err != nil {
		return "", err
	}
	plaintext, ok := plaintexts[ciphertext]
	if !ok {
		return "", errors.New("`pulumi stack export --show-secrets` did not reveal this secret")
	}
	return plaintext, nil
}

// Seal leaves the secret open: the import, which reads from a pipe, encrypts it.
func (revealed) Seal(string) (string, error) { return "", nil }

func (s *Stack) secretsOf(ctx context.Context, sealed *state.Document) revealed {
	return sync.OnceValues(func() (map[string]string, error) { return s.reveal(ctx, sealed) })
}

// reveal pairs each ciphertext in sealed with the plaintext at the same place in a second export.
func (s *Stack) reveal(ctx context.Context, sealed *state.Document) (map[string]string, error) {
	open, err := run(ctx, s.cli, "stack", "export", "--show-secrets", s.flag())
	if err != nil {
		return nil, fmt.Errorf("open the secrets of %s: %w", s.Place().Label, explain(err))
	}
	// Places only correspond if both exports are of one state.
	current, err := s.export(ctx)
	if err != nil {
		return nil, err
	}
	if current.Fingerprint() != sealed.Fingerprint() {
		return nil, fmt.Errorf("%s was updated while its secrets were read: %w", s.Place().Label, state.ErrMoved)
	}
	var before, after any
	lenient := json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if json.Unmarshal(sealed.Bytes(), &before, lenient) != nil || json.Unmarshal(open, &after, lenient) != nil {
		return nil, errors.New("`pulumi stack export --show-secrets` did not print JSON")
	}
	plaintexts := map[string]string{}
	pair(before, after, plaintexts)
	return plaintexts, nil
}

func pair(sealed, open any, plaintexts map[string]string) {
	switch sealed := sealed.(type) {
	case []any:
		if open, _ := open.([]any); len(open) == len(sealed) {
			for i := range sealed {
				pair(sealed[i], open[i], plaintexts)
			}
		}
	case map[string]any:
		open, _ := open.(map[string]any)
		ciphertext, isSealed := sealed["ciphertext"].(string)
		plaintext, isOpen := open["plaintext"].(string)
		if sealed[sig.Key] == sig.Secret && isSealed && isOpen {
			plaintexts[ciphertext] = plaintext
			return
		}
		for name := range sealed {
			pair(sealed[name], open[name], plaintexts)
		}
	}
}
