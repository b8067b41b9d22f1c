package listen

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"forewarn/internal/base/peer/peertest"
	"forewarn/internal/config/endpoint"
	"forewarn/test/testenv"
)

var listed = endpoint.LocalSenders{AllowedUsers: []string{fmt.Sprint(peertest.Listed)}}

// sendAs writes data to a socket, which stays open until the test ends.
func sendAs(t *testing.T, uid uint32, network, address, data string) {
	sender := peertest.Command(t, uid, "bash", "-c", `exec 3<>/dev/$0/127.0.0.1/$1; cat >&3; exec sleep 60`, network, portOf(address))
	if network == "unix" {
		sender = peertest.Command(t, uid, testenv.Program(t, "perl"), "-MIO::Socket::UNIX", "-e",
			`$s = IO::Socket::UNIX->new(Peer => shift) or die $!; print $s <STDIN>; sleep 60`, address)
	}
	sender.Stdin = strings.NewReader(data)
	must(t, sender.Start())
	t.Cleanup(func() { _ = sender.Wait() }) // the test's context kills it
}

func TestWhichUsersMaySend(t *testing.T) {
	for _, c := range []struct{ protocol, network string }{{"syslog", "tcp"}, {"syslog", "udp"}, {"forward", "tcp"}, {"forward", "unix"}} {
		t.Run(c.protocol+" "+c.network, func(t *testing.T) {
			address, frame := freeAddress(t), func(line string) string { return string(record("tag", line, "")) }
			settings := endpoint.Settings{Forward: []endpoint.ForwardListener{{Address: address, LocalSenders: listed}}}
			if c.network == "unix" {
				address = filepath.Join(peertest.Folder(t), "forward.sock")
				settings.Forward[0].Address, settings.Forward[0].SocketMode = "unix:"+address, "0666"
			} else if c.protocol == "syslog" {
				frame = func(line string) string { return line + "\n" }
				settings = endpoint.Settings{Syslog: []endpoint.SyslogListener{{Address: address, LocalSenders: listed}}}
			}
			f := startAgent(t, settings)
			sendAs(t, peertest.Ordinary, c.network, address, frame("forged"))
			sendAs(t, peertest.Nobody, c.network, address, frame("forged"))
			eventually(t, "two refusals", func() bool { return f.Stats().DeniedUsers == 2 })
			if now, later := f.Problems(time.Now()), f.Problems(time.Now().Add(2*time.Hour)); len(now) != 1 || now[0].Kind != "senders_refused" || later != nil {
				t.Errorf("it shows %v, and later %v", now, later)
			}
			var want []string
			for _, uid := range []uint32{0, peertest.Daemon, peertest.Listed} {
				want = append(want, fmt.Sprint("from ", uid))
				sendAs(t, uid, c.network, address, frame(want[len(want)-1]))
				f.expect(t, want...)
			}
			if f.unbelieved.expect(t); f.logged.count("allowed_users") == 0 {
				t.Error("no refusal was logged")
			}
		})
	}
}

func TestASiteCanLetEveryUserSend(t *testing.T) {
	for _, l := range []endpoint.ForwardListener{{TrustedNetwork: true}, {LocalSenders: endpoint.LocalSenders{AllowedUsers: []string{"*"}}}} {
		l.Address = freeAddress(t)
		f := startAgent(t, endpoint.Settings{Forward: []endpoint.ForwardListener{l}})
		sendAs(t, peertest.Ordinary, "tcp", l.Address, string(record("tag", "wanted", "")))
		f.expect(t, "wanted")
	}
}

func TestATrustedNetworkIsNotTheHostsUsers(t *testing.T) {
	endpoints, err := endpoint.Settings{Forward: []endpoint.ForwardListener{{Address: "0.0.0.0:1", TrustedNetwork: true}}}.Endpoints()
	must(t, err)
	if e := endpoints[0]; !e.ChecksUsers() || e.AllowsUser(peertest.Ordinary) {
		t.Error("an ordinary user may send")
	}
}

func TestWhatASenderLeftBehindIsStoredAndNotBelieved(t *testing.T) {
	address := freeAddress(t)
	f := startAgent(t, forwardOn(freeAddress(t)))
	must(t, f.Apply(syslogOn(address), func() error { // bound, and not yet read
		for _, network := range []string{"udp", "tcp"} {
			conn := dial(t, network, address)
			send(t, conn, "left behind\n")
			if tcp, ok := conn.(*net.TCPConn); ok {
				must(t, tcp.SetLinger(0))
			}
			must(t, conn.Close())
		}
		return nil
	}))
	f.unbelieved.expect(t, "left behind", "left behind")
	if f.expect(t); f.Stats().UnverifiedSenders != 2 || f.logged.count("predict nothing") == 0 {
		t.Errorf("counted %+v", f.Stats())
	}
	if shown := f.Problems(time.Now()); f.logged.count("| logger") == 0 || len(shown) != 1 || !strings.Contains(shown[0].Detail, "| logger") {
		t.Errorf("the remedy is not given: %+v", shown)
	}
}

func TestTheAdvisedLoggerCommandIsBelieved(t *testing.T) {
	address, logger := freeAddress(t), testenv.Program(t, "logger")
	f := startAgent(t, syslogOn(address))
	command := strings.NewReplacer("logger", logger, "HOST", "127.0.0.1", "PORT", portOf(address)).Replace(strings.Split(unverifiedAdvice, "`")[1])
	must(t, exec.CommandContext(t.Context(), "sh", "-c", command).Run())
	eventually(t, "the line", func() bool { return f.Stats().SyslogLines == 1 })
	if f.Stats().UnverifiedSenders > 0 {
		t.Errorf("counted %+v", f.Stats())
	}
}

func TestRsyslogSendsAsASystemAccountAndNotAsAUser(t *testing.T) {
	for _, protocol := range []string{"tcp", "udp"} {
		for _, uid := range []uint32{peertest.Daemon, peertest.Ordinary} {
			t.Run(fmt.Sprint(protocol, uid), func(t *testing.T) {
				address, folder, lines := freeAddress(t), peertest.Folder(t), numbered(100)
				rsyslog := peertest.Command(t, uid, testenv.Program(t, "rsyslogd"), "-n", "-iNONE", "-f", filepath.Join(folder, "rsyslog.conf"))
				input := appendLines(t, filepath.Join(folder, "input"), lines)
				for _, path := range []string{folder, input, writeFile(t, filepath.Join(folder, "rsyslog.conf"), fmt.Sprintf(`
					global(workDirectory=%q)
					module(load="imfile")
					input(type="imfile" file=%q tag="test" needParse="on")
					if $inputname == "imfile" then action(type="omfwd" target="127.0.0.1" port=%q protocol=%q template="RSYSLOG_SyslogProtocol23Format")`,
					folder, input, portOf(address), protocol))} {
					must(t, os.Chown(path, int(uid), int(uid)))
				}
				f := startAgent(t, syslogOn(address))
				rsyslog.Stderr = newTranscript(t, "rsyslog")
				if err := rsyslog.Start(); os.IsPermission(err) {
					t.Skip("needs an rsyslogd that other users can run")
				} else {
					must(t, err)
				}
				t.Cleanup(func() { _ = rsyslog.Wait() }) // the test's context kills it
				if uid == peertest.Ordinary {
					eventually(t, "a refusal", func() bool { return f.Stats().DeniedUsers > 0 })
					lines = nil
				}
				f.expect(t, lines...)
			})
		}
	}
}
