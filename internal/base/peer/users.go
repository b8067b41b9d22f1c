package peer

import (
	"fmt"
	"os"
	"os/user"
	"regexp"
	"slices"
	"strconv"
	"sync"
)

// User is a uid.
type User uint32

// RunsThis is true of root and of this process's own user, from whom nothing can be kept.
func (u User) RunsThis() bool { return u == 0 || int(u) == os.Geteuid() }

// IsSystem is true of the accounts that daemons run as, and not of nobody.
func (u User) IsSystem() bool { return u < firstOrdinaryUser() }

var firstOrdinaryUser = sync.OnceValue(func() User {
	first := User(1000) // useradd's default
	text, _ := os.ReadFile("/etc/login.defs")
	if setting := regexp.MustCompile(`(?m)^\s*UID_MIN\s+(\d+)`).FindSubmatch(text); setting != nil {
		_, _ = fmt.Sscan(string(setting[1]), &first)
	}
	return min(first, 1000) // a site that raises it keeps the numbers below for the people in its directory
})

func (u User) number() string { return strconv.FormatUint(uint64(u), 10) }

// Name may ask the site's directory, and so be slow.
func (u User) Name() string {
	if account, err := user.LookupId(u.number()); err == nil {
		return account.Username
	}
	return "uid " + u.number()
}

// Everyone is the entry of a list of users that stands for all of them.
const Everyone = "*"

// List is the users and groups that a setting names.
type List struct{ users, groups []string } // by number

// NewList takes names or numbers.
func NewList(users, groups []string) (l List, err error) {
	for _, name := range users {
		if name != Everyone && !isNumber(name) {
			account, err := user.Lookup(name)
			if err != nil {
				return l, fmt.Errorf("cannot find the user %q: check the name, or give the uid (%w)", name, err)
			}
			name = account.Uid
		}
		l.users = append(l.users, name)
	}
	for _, name := range groups {
		if !isNumber(name) {
			group, err := user.LookupGroup(name)
			if err != nil {
				return l, fmt.Errorf("cannot find the group %q: check the name, or give the gid (%w)", name, err)
			}
			name = group.Gid
		}
		l.groups = append(l.groups, name)
	}
	return l, nil
}

func isNumber(text string) bool {
	_, err := strconv.ParseUint(text, 10, 32)
	return err == nil
}

// HasEveryone reports whether there is no need to ask who somebody is.
func (l List) HasEveryone() bool { return slices.Contains(l.users, Everyone) }

// Has looks up the user's groups each time, so that a change of membership needs no reload.
func (l List) Has(u User) bool {
	if l.HasEveryone() || slices.Contains(l.users, u.number()) {
		return true
	}
	if len(l.groups) == 0 {
		return false
	}
	account, err := user.LookupId(u.number())
	if err != nil {
		return false
	}
	groups, _ := account.GroupIds() // none, if they cannot be read
	return slices.ContainsFunc(groups, func(group string) bool { return slices.Contains(l.groups, group) })
}

// Equal reports whether two lists name the same users and groups in the same order.
func (l List) Equal(other List) bool {
	return slices.Equal(l.users, other.users) && slices.Equal(l.groups, other.groups)
}
