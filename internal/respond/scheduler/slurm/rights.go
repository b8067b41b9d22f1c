package slurm

import (
	"context"
	"fmt"
	"os"
	"os/user"
	"slices"
	"strings"
)

const privateDataCure = `make it a Slurm operator, with "sacctmgr modify user NAME set AdminLevel=Operator", or run the service as SlurmUser`

// rights are what Slurm lets this process see and do.
type rights struct {
	administrator bool
	hidden        []string // the words of PrivateData that hold for it
}

// rights asks slurmctld, whose configuration is the one that counts.
func (c Client) rights(ctx context.Context) (rights, error) {
	if os.Geteuid() == 0 {
		return rights{administrator: true}, nil
	}
	configuration, err := c.run(ctx, "scontrol", "show", "config")
	if err != nil {
		return rights{}, err
	}
	me := fmt.Sprintf("(%d)", os.Geteuid())
	if strings.HasSuffix(setting(configuration, "SlurmUser"), me) {
		return rights{administrator: true}, nil
	}
	hidden := strings.Split(setting(configuration, "PrivateData"), ",")
	if setting(configuration, "AccountingStorageType") != "accounting_storage/slurmdbd" { // so there are no operators
		return rights{hidden: hidden}, nil
	}
	switch c.adminLevel(ctx) {
	case "Administrator":
		return rights{administrator: true}, nil
	case "Operator":
		return rights{}, nil
	}
	return rights{hidden: hidden}, nil
}

// adminLevel is empty for a user whom the accounting does not know, and whom slurmctld may then refuse to answer.
func (c Client) adminLevel(ctx context.Context) string {
	me, err := user.Current()
	if err != nil {
		return ""
	}
	record, _ := c.run(ctx, "scontrol", "show", "assoc_mgr", "flags=users", "users="+me.Username)
	_, record, _ = strings.Cut(record, "UserName="+me.Username+"(")
	_, level, _ := strings.Cut(record, " AdminLevel=")
	level, _, _ = strings.Cut(level, "\n")
	return level
}

// setting finds a line such as "SlurmUser   = slurm(64030)".
func setting(configuration, key string) string {
	_, rest, _ := strings.Cut(configuration, "\n"+key+" ")
	line, _, _ := strings.Cut(rest, "\n")
	_, value, _ := strings.Cut(line, "=")
	return strings.TrimSpace(value)
}

func (r rights) hides(what string) bool { return slices.Contains(r.hidden, what) }

// blindness says what a poll lacks and what follows from it, or returns "".
func (r rights) blindness() string {
	var lacks []string
	if r.hides("reservations") {
		lacks = append(lacks, "reservations (maintenance is silent only once a poll has seen it in the nodes' states, and not after a restart while Slurm is down)")
	}
	if r.hides("jobs") {
		lacks = append(lacks, "other users' jobs (alerts do not name them, and none is signalled)")
	}
	if len(lacks) == 0 {
		return ""
	}
	return "PrivateData in slurm.conf keeps this user from seeing " + strings.Join(lacks, " and ") + ": " + privateDataCure
}

// explain adds the cure to the failure of a poll that cannot succeed.
func (r rights) explain(err error) error {
	if r.hides("nodes") || r.hides("partitions") {
		return fmt.Errorf("%w; PrivateData in slurm.conf keeps this user from seeing the nodes or partitions: %s", err, privateDataCure)
	}
	return err
}

// MissingRights finds none for root, SlurmUser and Slurm's administrators, who may drain any node and signal any job.
func (c Client) MissingRights(ctx context.Context) (string, error) {
	if has, err := c.rights(ctx); err != nil || has.administrator {
		return "", err
	}
	return "this user is neither root nor SlurmUser: to drain nodes, set their weights and signal jobs, the service's user needs AdminLevel=Administrator", nil
}
