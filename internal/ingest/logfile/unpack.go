package logfile

import (
	"bytes"
	"context"
	"io"
	"os"
	"sync"
	"syscall"

	"forewarn/parser"
)

const (
	// So many streams may be open before each compressed one is unpacked to disk, to free its decoder.
	maxLargeDecoders = 16
	maxDecoders      = 256
	// maxUnpacked bounds the disk space that is taken only to save time.
	maxUnpacked = 1 << 30
)

// roomToUnpack leaves most of the temporary folder to sorting, and to other programs.
func roomToUnpack() int64 {
	var disk syscall.Statfs_t
	if syscall.Statfs(os.TempDir(), &disk) != nil {
		return 0
	}
	return min(maxUnpacked, int64(disk.Bavail)*int64(disk.Bsize)/4) //nolint:unconvert // Bsize is narrower on some systems
}

// unpacking is a compressed log of which a first part, or all, has been unpacked to disk before its turn.
// Whoever reads it gets that part and goes on with the same decoder, so a full disk costs nothing but time.
type unpacking struct {
	mu      sync.Mutex // never held while waiting for a core
	stored  *storedBytes
	decoder io.Reader // nil until opened, and again at the end
	done    spill
	unsaved []byte // what follows done, and did not fit on disk
	noRoom  error
	end     error // of the text

	begun chan struct{} // closed when its stream starts
}

func (r *reading) newUnpacking(in *input) *unpacking {
	return &unpacking{stored: &storedBytes{reading: r, in: in}, done: spill{pages: &r.pages}, begun: make(chan struct{})}
}

// step unpacks one more piece, and reports whether another may follow.
func (u *unpacking) step() bool {
	if u.end != nil || u.noRoom != nil {
		return false
	}
	r := u.stored.reading
	if u.decoder == nil {
		u.decoder, u.end = decode(u.stored, max(sniffSize, r.pieceSize))
	}
	buf := r.pages.buffer(r.pieceSize)
	defer r.pages.buffers.Put(buf)
	size := 0
	for size < len(*buf) && u.end == nil {
		var n int
		n, u.end = u.decoder.Read((*buf)[size:])
		size += n
	}
	if size > 0 {
		if u.noRoom = u.done.add((*buf)[:size]); u.noRoom != nil {
			u.unsaved = bytes.Clone((*buf)[:size])
		}
	}
	if u.end != nil {
		u.decoder = nil
		u.stored.close()
	}
	return u.end == nil && u.noRoom == nil
}

// begin ends the work ahead and returns the whole text. With toDisk it first unpacks the rest.
func (u *unpacking) begin(toDisk bool) (io.Reader, error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	close(u.begun)
	for toDisk && u.step() {
	}
	if toDisk && u.noRoom != nil && u.stored.in.compression.large {
		return nil, u.noRoom
	}
	if u.decoder == nil && u.end == nil {
		return decode(u.stored, max(sniffSize, u.stored.reading.pieceSize))
	}
	rest := &stickyError{Reader: u.decoder, err: u.end}
	u.decoder = nil
	return io.MultiReader(&u.done, bytes.NewReader(u.unsaved), rest), nil
}

// unpackAhead works on the slow logs whose turn comes next, one for each worker.
// Without it, rotated logs would be unpacked one after another on one core.
func (r *reading) unpackAhead(ctx context.Context, inputs []*input) {
	if r.Workers == 1 {
		return
	}
	waiting := make(chan *unpacking, len(inputs))
	for _, in := range inputs {
		if u := in.unpacking; u != nil && in.compression.slow && u.end == nil {
			waiting <- u
		}
	}
	close(waiting)
	for range min(r.Workers, len(waiting)) {
		r.helpers.Go(func() {
			for u := range waiting {
				for more := true; more && ctx.Err() == nil && r.pages.inUse() < r.room; {
					r.withParser(func(*parser.Parser) { more = u.stepAhead() })
				}
				select {
				case <-u.begun:
				case <-ctx.Done():
					u.giveUp()
					return
				}
			}
		})
	}
}

func (u *unpacking) hasBegun() bool {
	select {
	case <-u.begun:
		return true
	default:
		return false
	}
}

func (u *unpacking) stepAhead() bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	return !u.hasBegun() && u.step()
}

func (u *unpacking) giveUp() {
	u.mu.Lock()
	defer u.mu.Unlock()
	if !u.hasBegun() {
		u.stored.close()
	}
}

// keeper stores what an outline reads of a slow log, so that it need not be unpacked twice.
type keeper struct {
	io.Reader
	reading *reading
	kept    spill
	lost    bool
	end     error
}

func (k *keeper) Read(p []byte) (int, error) {
	n, err := k.Reader.Read(p)
	k.end = err
	for rest := p[:n]; len(rest) > 0 && !k.lost; {
		size := min(len(rest), k.reading.pieceSize)
		k.lost = k.reading.pages.inUse() >= k.reading.room/2 || k.kept.add(rest[:size]) != nil
		rest = rest[size:]
	}
	return n, err
}

// handOver gives u the text if it is whole. With finish it first reads on to the end.
func (k *keeper) handOver(ctx context.Context, u *unpacking, finish bool) {
	buf := k.reading.pages.buffer(k.reading.pieceSize)
	defer k.reading.pages.buffers.Put(buf)
	for finish && k.end == nil && !k.lost && ctx.Err() == nil {
		_, _ = k.Read(*buf) // it keeps the error
	}
	if k.end == nil || k.lost {
		k.kept.discard()
		return
	}
	u.done, u.end, u.stored.offset = k.kept, k.end, u.stored.in.size
}
