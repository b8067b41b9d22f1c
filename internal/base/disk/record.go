package disk

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
)

// Record is a small JSON file of state, with a format version.
type Record[T any] struct {
	Path   string
	Format int
	Key    string // of the member that holds the state; "state" unless given
}

// Load returns the zero state when there is no file, and after an error.
func (r Record[T]) Load() (state T, err error) {
	data, err := os.ReadFile(r.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return state, nil
	}
	whole := err != nil // as far as is known
	var members map[string]json.RawMessage
	if err == nil {
		err = json.Unmarshal(data, &members)
	}
	var stored T
	if format := string(members["format"]); err == nil && format != strconv.Itoa(r.Format) {
		err = fmt.Errorf("it has format %.20s and this release reads format %d", cmp.Or(format, "0"), r.Format)
		number, _ := strconv.Atoi(format)
		whole = number > r.Format
	} else if member := members[r.key()]; member != nil {
		err = json.Unmarshal(member, &stored)
	}
	switch {
	case err == nil:
		return stored, nil
	case !whole:
		err = fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return state, fmt.Errorf("cannot use %q: %w", r.Path, err)
}

// Recover is Load for the file's owner: it sets a damaged file aside, so that the next Load begins afresh.
func (r Record[T]) Recover() (T, error) {
	state, err := r.Load()
	if errors.Is(err, ErrDamaged) {
		err = errors.Join(err, SetAside(r.Path))
	}
	return state, err
}

// Save replaces the file.
func (r Record[T]) Save(state T) error {
	data, err := json.Marshal(state)
	if err != nil {
		return err
	}
	return Replace(r.Path, fmt.Appendf(nil, `{"format":%d,%q:%s}`, r.Format, r.key(), data))
}

func (r Record[T]) key() string { return cmp.Or(r.Key, "state") }
