// Package orders keeps what administrators tell a running service: silences, verdicts on alerts and failures, and who
// stopped or resumed acting.
//
// An order is on disk before it is in force, and is logged with who gave it. Reading the orders takes no lock.
package orders

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"forewarn/internal/base/disk"
)

const maxChanges = 100

var (
	// ErrUnknown marks an order about something that is not there.
	ErrUnknown = errors.New("not found")
	// ErrFull marks an order for which there is no room.
	ErrFull = errors.New("there is no room")
)

// Signature says who gave an order, when and why. All of it is text from outside.
type Signature struct {
	By     string    `json:"by,omitempty"`
	At     time.Time `json:"at,omitzero"`
	Reason string    `json:"reason,omitempty"`
}

// Change is one order, in words.
type Change struct {
	What string `json:"what"`
	Signature
}

// State is the orders at one time, oldest first. It must not be changed.
type State struct {
	Silences []Silence `json:"silences"`
	Verdicts Verdicts  `json:"verdicts"`
	Changes  []Change  `json:"changes"`
	Stop     Signature `json:"stop,omitzero"` // unless acting has been resumed since
	// StopFile is the one that Stop made. It holds even after the configuration has named another.
	StopFile string `json:"stop_file,omitempty"`
	// Lost holds every act back until acting is resumed, since nobody knows which nodes were silenced.
	Lost bool `json:"lost,omitempty"`
}

func fileIn(stateDir string) disk.Record[State] {
	return disk.Record[State]{Path: filepath.Join(stateDir, "orders.json"), Format: 1}
}

// Read returns the orders in a state folder, whose service may be running.
func Read(stateDir string) (*State, error) {
	file := fileIn(stateDir)
	state, err := file.Load()
	for i := range state.Silences {
		err = errors.Join(err, state.Silences[i].parse())
	}
	for i := range state.Verdicts {
		err = errors.Join(err, state.Verdicts[i].parse())
	}
	return &state, err
}

// Book is safe for concurrent use. It is empty, and may only be read, until it is opened.
type Book struct {
	state atomic.Pointer[State]

	mu   sync.Mutex // of writers
	file disk.Record[State]
	log  *slog.Logger
}

var none State

// State returns another pointer whenever the orders have changed. A nil Book has none.
func (b *Book) State() *State {
	if b == nil || b.state.Load() == nil {
		return &none
	}
	return b.state.Load()
}

// Open takes up the orders in a locked state folder. It sets aside a file that it cannot read, which may be a later release's.
func (b *Book) Open(stateDir string, log *slog.Logger) (whole bool) {
	b.file, b.log = fileIn(stateDir), log
	state, err := Read(stateDir)
	if whole = err == nil; !whole {
		state = &State{Lost: true}
		aside := b.file.Path + ".unread"
		_ = os.Remove(aside) // if it stays, the link says so
		// The damage stays in place until its replacement is there, so that a start in between holds back too.
		if unkept := os.Link(b.file.Path, aside); unkept != nil {
			err = errors.Join(err, unkept)
		} else {
			err = errors.Join(err, b.file.Save(*state))
		}
		log.Error("the silences and verdicts that were given while running are lost", "set_aside", aside, "error", err)
	}
	if b.state.Store(state); state.Lost {
		log.Warn("no node is acted on until you have given the lost silences again, and run `forewarn acting resume`")
	}
	return whole
}

// change stores what edit makes of a copy of the state, and returns edit's account of it.
func (b *Book) change(signed Signature, edit func(*State) (what string, err error)) (string, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	next := *b.State()
	next.Silences, next.Verdicts = slices.Clone(next.Silences), slices.Clone(next.Verdicts)
	what, err := edit(&next)
	if err != nil {
		return "", err
	}
	next.Changes = append(slices.Clone(next.Changes[max(len(next.Changes)+1-maxChanges, 0):]), Change{what, signed})
	if err := b.store(&next); err != nil {
		return "", err
	}
	b.announce(what, signed)
	return what, nil
}

func (b *Book) store(next *State) error {
	if err := b.file.Save(*next); err != nil {
		return fmt.Errorf("cannot store the order: %w", err)
	}
	b.state.Store(next)
	return nil
}

func (b *Book) announce(what string, signed Signature) {
	b.log.Info("an administrator gave an order", "what", what, "by", signed.By, "reason", signed.Reason)
}
