package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"forewarn/internal/base/unixsocket"
	"forewarn/internal/config"
	"forewarn/internal/config/endpoint"
	"forewarn/internal/status/monitor"
)

// runningFlags say which running agent or plugin a command is for.
type runningFlags struct{ config, stateDir, address, tokenFile string }

func (f *runningFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.config, "config", "", "the YAML `file` of the agent or plugin")
	cmd.Flags().StringVar(&f.stateDir, "state-dir", "", "the agent's or plugin's state `folder` (default: the one in use among the default folders)")
	cmd.Flags().StringVar(&f.address, "address", "", "the address of its status page, as PORT, `HOST:PORT` or a URL")
	cmd.Flags().StringVar(&f.tokenFile, "token-file", "", "with --address, a `file` that holds the monitor's token")
	cmd.MarkFlagsMutuallyExclusive("config", "state-dir", "address")
}

// running is the API of an agent or plugin.
type running struct {
	url, token string
	transport  http.Transport // it uses no proxy and follows no redirect, so the token goes nowhere else
}

// find prefers the socket in the state folder, which is there whatever the monitor's settings are.
func (f *runningFlags) find(ctx context.Context) (*running, error) {
	if f.address != "" {
		return atAddress(f.address, f.tokenFile)
	}
	if f.tokenFile != "" {
		return nil, errors.New("--token-file goes with --address")
	}
	folders, address, err := f.places()
	if err != nil {
		return nil, err
	}
	var live []string
	var denied error
	for _, folder := range folders {
		conn, err := unixsocket.Dial(ctx, filepath.Join(folder, monitor.SocketFile))
		if err == nil {
			_ = conn.Close()
			live = append(live, folder)
		} else if errors.Is(err, fs.ErrPermission) {
			denied = fmt.Errorf("you may not look into %s: use sudo, or --address if you are one of the monitor's admin_users", folder)
		}
	}
	switch {
	case len(live) == 1:
		return &running{url: "http://localhost", transport: http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return unixsocket.Dial(ctx, filepath.Join(live[0], monitor.SocketFile))
		}}}, nil
	case len(live) > 1:
		return nil, fmt.Errorf("several are running: give --state-dir with one of %s", strings.Join(live, ", "))
	case denied != nil && address != "":
		return atAddress(address, "") // for an administrator who is listed, and has no right to the folder
	}
	return nil, cmp.Or(denied, fmt.Errorf("no agent or plugin is running in %s: start it, or give its --config, --state-dir or --address", strings.Join(folders, " or ")))
}

// places returns the state folders in which to look, and the monitor's address if that is known.
func (f *runningFlags) places() (folders []string, address string, err error) {
	if f.stateDir != "" {
		return []string{f.stateDir}, "", nil
	}
	const systemState = "/var/lib/forewarn" // under systemd, whichever user runs it
	roots := slices.Compact([]string{filepath.Dir(new(config.Config).StateFolder()), systemState})
	if f.config == "" {
		for _, root := range roots {
			instances, _ := filepath.Glob(filepath.Join(root, "*")) // the pattern is valid
			folders = append(append(folders, root), instances...)
		}
		return folders, monitor.DefaultAddress, nil
	}
	cfg, err := config.LoadOffline(f.config)
	if err != nil {
		return nil, "", err
	}
	if m := cmp.Or(cfg.Monitor, new(monitor.Settings)); m.TLS == nil && !strings.EqualFold(m.Address, monitor.Off) {
		address = cmp.Or(m.Address, monitor.DefaultAddress)
	}
	if cfg.StateDir != "" {
		return []string{cfg.StateDir}, address, nil
	}
	path, err := filepath.Abs(f.config)
	for _, root := range roots {
		for _, own := range []string{cfg.StateFolder(), config.PluginStateDir(path, "", "")} {
			folders = append(folders, filepath.Join(root, filepath.Base(own)))
		}
	}
	return folders, address, err
}

func atAddress(address, tokenFile string) (*running, error) {
	r := &running{url: strings.TrimRight(address, "/")}
	if !strings.Contains(address, "://") {
		e, err := endpoint.New("http", address, nil)
		if err != nil || e.Network != "tcp" {
			return nil, fmt.Errorf("cannot use the address %q: write PORT, HOST:PORT or a URL", address)
		}
		r.url = "http://" + e.Address
	}
	if tokenFile != "" {
		token, err := os.ReadFile(tokenFile)
		if err != nil {
			return nil, fmt.Errorf("cannot read the token: %w", err)
		}
		r.token = strings.TrimSpace(string(token))
	}
	return r, nil
}

// call sends body, which is JSON or nil, and decodes the answer. A refusal's text becomes the error.
func call[Answer any](ctx context.Context, r *running, method, path string, body []byte) (answer Answer, err error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, r.url+path, bytes.NewReader(body))
	if err != nil {
		return answer, err
	}
	request.Close = true
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set(monitor.SudoHeader, os.Getenv("SUDO_USER"))
	if r.token != "" {
		request.Header.Set("Authorization", "Bearer "+r.token)
	}
	reply, err := r.transport.RoundTrip(request)
	if err != nil {
		return answer, fmt.Errorf("the agent or plugin does not answer: %w", err)
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		why, _ := io.ReadAll(io.LimitReader(reply.Body, 1000)) // the status says enough without it
		return answer, fmt.Errorf("%s (%s)", printable(strings.TrimSpace(string(why))), printable(reply.Status))
	}
	if err := json.NewDecoder(reply.Body).Decode(&answer); err != nil {
		return answer, fmt.Errorf("cannot read the answer to %s: %w", path, err)
	}
	return answer, nil
}
