package respond

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"forewarn/test/testenv"
)

const unprivilegedSettings = `state_dir: state
sinks: [file: {path: records.jsonl}]
listen: {syslog: [address: '%s']}
monitor: {address: '%s'}
notify: [webhook: {url: '%s'}]
slurm: {path: '%s', conf_file: '%s', poll: 1s}
`

func TestAnUnprivilegedUserUnderPrivateData(t *testing.T) {
	t.Parallel()
	user, in := testenv.NewUnprivileged(t, testenv.Binary(t, "forewarn")), newInbox(t)
	syslog, monitor := testenv.FreeAddress(t), testenv.FreeAddress(t)
	check := func(privateData string) (*testenv.Slurm, string) {
		cluster := testenv.StartSlurm(t, "PrivateData="+privateData)
		cluster.Admit(t, user)
		must(t, os.WriteFile(filepath.Join(user.Dir, "forewarn.yaml"), fmt.Appendf(nil, unprivilegedSettings, syslog, monitor, in.URL, cluster.Path, cluster.Conf), 0o644))
		report, _ := user.Command("check", "--config", "forewarn.yaml").CombinedOutput()
		return cluster, string(report)
	}
	if _, report := check("usage"); strings.Contains(report, "PrivateData") || !strings.Contains(report, "Slurm: 20 nodes") {
		t.Errorf("with nothing of ours hidden: %s", report)
	}
	if _, report := check("nodes"); !strings.Contains(report, "seeing the nodes") || !strings.Contains(report, "AdminLevel=Operator") {
		t.Errorf("with the nodes hidden: %s", report)
	}
	cluster, report := check("jobs,reservations")
	for _, want := range []string{"PrivateData", "reservations", "jobs", "AdminLevel=Operator"} {
		if !strings.Contains(report, want) {
			t.Errorf("want %q in: %s", want, report)
		}
	}

	cluster.Run(t, "scontrol", "update", "NodeName=nid00006", "State=DOWN", "Reason=fan")
	cluster.Run(t, "scontrol", "create", "reservation", "StartTime=now", "Duration=60", "Users=root", "Flags=MAINT", "Nodes=nid0000[5-6]")
	testenv.Eventually(t, "maintenance", func() bool { return cluster.Run(t, "sinfo", "-h", "-n", "nid00005", "-o", "%T") == "maint" })
	log := user.Start(t, "agent", "--config", "forewarn.yaml")
	shows := func(metric string) {
		t.Helper()
		testenv.Eventually(t, metric, func() bool {
			response, err := http.Get("http://" + monitor + "/metrics")
			if err != nil {
				return false
			}
			defer response.Body.Close()
			scrape, _ := io.ReadAll(response.Body)
			return strings.Contains(string(scrape), metric)
		})
	}
	shows("\nforewarn_slurm_private_data 1\n")
	var connection net.Conn
	testenv.Eventually(t, "the listener", func() bool {
		connection, _ = net.Dial("tcp", syslog)
		return connection != nil
	})
	defer connection.Close()
	for _, node := range []string{"nid00005", "nid00006", "nid00007"} {
		_, err := fmt.Fprintln(connection, kernel(0, node, lostGPU))
		must(t, err)
	}
	shows(`forewarn_unpaged_total{reason="silenced"} 2`)
	shows("\nforewarn_open_notifications 1\n")
	if strings.Count(log(), "AdminLevel=Operator") != 1 {
		t.Errorf("it logged %s", log())
	}
}

// The stand-in has the wording of Slurm's src/scontrol/info_assoc_mgr.c, since a real operator needs slurmdbd and a database.
const accountedScontrol = `#!/bin/sh
case $2 in
config) printf 'Configuration data as of now\nAccountingStorageType   = accounting_storage/slurmdbd\nPrivateData             = jobs\nSlurmUser               = root(0)\n' ;;
assoc_mgr) %s ;;
esac`

func TestOperatorsSeeAllAndAdministratorsMayDrain(t *testing.T) {
	t.Parallel()
	user := testenv.NewUnprivileged(t, testenv.Binary(t, "forewarn"))
	write := func(name, text string) { must(t, os.WriteFile(filepath.Join(user.Dir, name), []byte(text), 0o755)) }
	write("forewarn.yaml", "sinks: [file: {path: records.jsonl}]\nslurm: {path: ., drain: true}")
	write("sinfo", "#!/bin/sh\necho 'cn1|idle|none'")
	write("squeue", "#!/bin/sh")
	const record = `echo "UserName=${4#users=}(65534) DefAccount=a DefWckey= AdminLevel=`
	for answer, want := range map[string][2]bool{
		"exit 1": {true, true}, record + `None"`: {true, true}, record + `Operator"`: {false, true}, record + `Administrator"`: {false, false},
	} {
		write("scontrol", fmt.Sprintf(accountedScontrol, answer))
		output, _ := user.Command("check", "--config", "forewarn.yaml").CombinedOutput()
		report := string(output)
		if got := [2]bool{strings.Contains(report, "PrivateData"), strings.Contains(report, "AdminLevel=Administrator")}; got != want || !strings.Contains(report, "Slurm: 1 nodes") {
			t.Errorf("%s gave %s", answer, report)
		}
	}
}
