package reconcile

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/gofrs/flock"

	"github.com/statemend/statemend/internal/atomicfile"
	"github.com/statemend/statemend/state"
)

const journalVersion = 1

// A Journal records every write, with a backup of the state before it. Backups
// can hold secrets in clear, so everything in it is for its owner only.
type Journal struct {
	Home string
}

// DefaultJournal is the journal in STATEMEND_HOME, or else in the user's state directory.
func DefaultJournal() (Journal, error) {
	if home := os.Getenv("STATEMEND_HOME"); home != "" {
		return Journal{home}, nil
	}
	base := os.Getenv("XDG_STATE_HOME")
	if runtime.GOOS == "windows" {
		base = os.Getenv("LocalAppData")
	}
	if base == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return Journal{}, errors.New("there is no home directory to keep backups in; set STATEMEND_HOME")
		}
		base = filepath.Join(home, ".local", "state")
	}
	return Journal{filepath.Join(base, "statemend")}, nil
}

// A Status is how far a write got.
type Status string

// The statuses.
const (
	Prepared   Status = "prepared"    // backed up; the write may be under way or interrupted
	Verified   Status = "verified"    // written and read back
	Written    Status = "written"     // written, but not seen to be as it should
	NotWritten Status = "not-written" // the state stayed as it was
	Undone     Status = "undone"
)

// An Entry is the journal's record of one apply or undo.
type Entry struct {
	Version int `json:"version"`
	// Number counts one state's entries from 1.
	Number int    `json:"number"`
	Action string `json:"action"` // apply or undo
	Undoes int    `json:"undoes,omitzero"`
	Status Status `json:"status"`
	// Interrupted marks an entry whose status a later run had to find out.
	Interrupted bool `json:"interrupted,omitzero"`

	Time  time.Time `json:"time"`
	Who   string    `json:"who"`
	Why   string    `json:"why,omitempty"`
	Place string    `json:"place"`
	Fixes []string  `json:"fixes,omitempty"`

	// Patch is the digest of the patch's ops and base, and BackupDigest of the backup's bytes.
	Patch        string `json:"patch,omitempty"`
	BackupDigest string `json:"backup_digest"`
	// Before and After are the state's fingerprints. Expected tells an
	// interrupted write's result: a fingerprint, or a live stack's Meaning.
	Before   string `json:"before"`
	Expected string `json:"expected"`
	After    string `json:"after,omitempty"`

	dir string
}

// Backup is the path of the state as it was before this write.
func (e Entry) Backup() string { return filepath.Join(e.dir, "backup") }

func (e Entry) patchFile() string { return filepath.Join(e.dir, "patch.json") }

func (e Entry) save() error {
	data, err := json.Marshal(e, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(filepath.Join(e.dir, "entry.json"), 0o600, append(data, '\n'))
}

func digestOf(data []byte) string {
	sum := sha256.Sum256(data)
	return "sha256:" + hex.EncodeToString(sum[:])
}

func (j Journal) dirOf(place state.Place) string {
	sum := sha256.Sum256([]byte(place.Key))
	return filepath.Join(j.Home, "journal", hex.EncodeToString(sum[:8]))
}

// Entries returns a state's entries, oldest first.
func (j Journal) Entries(place state.Place) ([]Entry, error) {
	var entries []Entry
	for number := 1; ; number++ {
		entry := Entry{dir: filepath.Join(j.dirOf(place), strconv.Itoa(number))}
		data, err := os.ReadFile(filepath.Join(entry.dir, "entry.json"))
		if errors.Is(err, fs.ErrNotExist) {
			return entries, nil
		}
		if err == nil {
			err = json.Unmarshal(data, &entry)
		}
		if err == nil && entry.Version != journalVersion {
			err = fmt.Errorf("it has format %d, and this statemend reads format %d; upgrade statemend", entry.Version, journalVersion)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot read the journal entry in %s: %w", entry.dir, err)
		}
		entries = append(entries, entry)
	}
}

// lock keeps other statemend runs from writing this state. The system releases it if the process dies.
func (j Journal) lock(place state.Place) (*flock.Flock, error) {
	if err := os.MkdirAll(j.dirOf(place), 0o700); err != nil {
		return nil, fmt.Errorf("cannot create the journal: %w; set STATEMEND_HOME to a folder that you can write", err)
	}
	lock := flock.New(filepath.Join(j.dirOf(place), "lock"))
	held, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("cannot lock the journal: %w; set STATEMEND_HOME to a folder that you can write", err)
	}
	if !held {
		return nil, fmt.Errorf("%s: %w by another statemend run; wait for it to end", place.Label, state.ErrLocked)
	}
	return lock, nil
}

// begin stores a prepared entry. The record goes last, so that an entry never lacks its backup.
func (j Journal) begin(place state.Place, entry *Entry, backup, patch []byte) error {
	entry.dir = filepath.Join(j.dirOf(place), strconv.Itoa(entry.Number))
	// A run that died before its record leaves a folder that belongs to no entry.
	err := errors.Join(os.RemoveAll(entry.dir), os.Mkdir(entry.dir, 0o700))
	if err == nil {
		err = atomicfile.WriteBytes(entry.Backup(), 0o600, backup)
	}
	if err == nil && patch != nil {
		err = atomicfile.WriteBytes(entry.patchFile(), 0o600, patch)
	}
	if err == nil {
		err = entry.save()
	}
	if err != nil {
		return errors.Join(fmt.Errorf("cannot save the backup in %s: %w", entry.dir, err), os.RemoveAll(entry.dir))
	}
	atomicfile.SyncDir(j.dirOf(place))
	return nil
}
