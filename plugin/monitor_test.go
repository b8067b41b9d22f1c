package main

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
)

func TestMonitorIsAskedForAndNeverStopsLogs(t *testing.T) {
	onBothHosts(t, func(t *testing.T, r *rig) {
		const serving = "serving metrics"
		taken, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		defer taken.Close()
		r.start("Hot_Reload On", forewarn("file out.jsonl"))
		r.configure("Hot_Reload On", forewarn(fmt.Sprint("file out.jsonl; monitor ", taken.Addr().(*net.TCPAddr).Port)))
		r.reload()
		r.awaitLog("logs still flow", 1)
		r.send("cray", tailed(consoleLines(0, 10)...))
		r.awaitLines("out.jsonl", 10)
		if strings.Contains(r.read("log"), serving) {
			t.Errorf("it listens unasked:\n%s", r.read("log"))
		}

		must(t, taken.Close())
		r.reload()
		r.reload() // each instance frees the port for the next
		r.awaitLog(serving, 2)
		r.send("cray", tailed(consoleLines(10, 7)...))
		r.awaitLines("out.jsonl", 17)
		reply, err := http.Get("http://" + taken.Addr().String() + "/metrics")
		must(t, err)
		defer reply.Body.Close()
		if scrape, _ := io.ReadAll(reply.Body); !strings.Contains(string(scrape), "\nforewarn_lines_total 7\n") {
			t.Errorf("got %s", scrape)
		}
		r.stop()
	})
}
