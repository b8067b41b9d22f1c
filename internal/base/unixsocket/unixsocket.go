// Package unixsocket binds and reaches sockets in folders of any depth.
package unixsocket

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Listener removes its file when it is closed.
type Listener struct {
	*net.UnixListener
	remove func()
}

// Close may be called twice, and then leaves a successor's file alone.
func (l *Listener) Close() error {
	l.remove()
	return l.UnixListener.Close()
}

// Listen takes over a socket file that a killed process left, but no other file and no socket in use.
func Listen(path string, mode fs.FileMode) (*Listener, error) {
	if info, err := os.Lstat(path); err == nil {
		if info.Mode().Type() != fs.ModeSocket {
			return nil, fmt.Errorf("%q exists and is not a socket", path)
		}
		conn, err := Dial(context.Background(), path)
		if err == nil {
			_ = conn.Close()
		} else if errors.Is(err, syscall.ECONNREFUSED) {
			_ = os.Remove(path) // if it stays, binding reports it
		}
	}
	// Linux gives the file the socket's own mode, so nobody can connect between binding and Chmod.
	config := net.ListenConfig{Control: func(_, _ string, raw syscall.RawConn) error {
		return raw.Control(func(fd uintptr) { _ = syscall.Fchmod(int(fd), 0) })
	}}
	bound, err := byShortName(path, func(name string) (net.Listener, error) { return config.Listen(context.Background(), "unix", name) })
	if err != nil {
		return nil, err
	}
	l := &Listener{bound.(*net.UnixListener), sync.OnceFunc(func() { _ = os.Remove(path) })}
	l.SetUnlinkOnClose(false) // the name that was bound may no longer lead to the file
	if err := os.Chmod(path, mode); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

// Dial connects to the socket at path.
func Dial(ctx context.Context, path string) (net.Conn, error) {
	dialer := net.Dialer{Timeout: time.Second}
	return byShortName(path, func(name string) (net.Conn, error) { return dialer.DialContext(ctx, "unix", name) })
}

// byShortName goes through an open folder where the path does not fit the 108 bytes of a socket's address.
func byShortName[T any](path string, use func(name string) (T, error)) (none T, err error) {
	if len(path) < len(unix.RawSockaddrUnix{}.Path) {
		return use(path)
	}
	folder, err := os.OpenFile(filepath.Dir(path), unix.O_PATH, 0)
	if err != nil {
		return none, err
	}
	defer folder.Close()
	return use(fmt.Sprintf("/proc/self/fd/%d/%s", folder.Fd(), filepath.Base(path)))
}
