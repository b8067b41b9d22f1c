package listen

import (
	"io/fs"

	"forewarn/internal/base/unixsocket"
)

func listenUnix(path string, mode fs.FileMode) (acceptor, error) {
	return unixsocket.Listen(path, mode)
}
