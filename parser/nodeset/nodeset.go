// Package nodeset matches nodes against the patterns that an operator writes: a name, a Slurm host list,
// a name with * or ?, or a cabinet, chassis or blade, which stands for every node in it.
package nodeset

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"forewarn/parser/nodename"
)

// Set is immutable. The zero Set holds no node.
type Set struct {
	names      map[string]bool // by Key
	globs      []string
	components []string
}

// Key is the same for every spelling of a name, however many zeros pad a nid, and with or without its "nid".
func Key(name string) string {
	name = nodename.Normalize(name)
	if nid, ok := nodename.ParseNID(nodename.Typed(name)); ok {
		return "nid" + strconv.Itoa(nid)
	}
	return name
}

// Parse reads patterns.
func Parse(patterns ...string) (Set, error) {
	s := Set{names: map[string]bool{}}
	for _, pattern := range patterns {
		names, err := nodename.ExpandHostList(pattern)
		if err != nil {
			return Set{}, err
		}
		if len(names) == 0 || strings.ContainsAny(strings.Join(names, ""), " \t;\\") {
			return Set{}, fmt.Errorf("%q is no pattern of nodes: write such as c3-0c1s6n2, c3-0, 'nid[00010-00020],nid00031' or 'login*'", pattern)
		}
		for _, name := range names {
			switch key := Key(name); {
			case key == "all" || key == "s0":
				s.globs = append(s.globs, "*")
			case strings.ContainsAny(name, "*?"):
				s.globs = append(s.globs, key)
			case nodename.IsComponent(key):
				s.components = append(s.components, key)
				fallthrough
			default:
				s.names[key] = true
			}
		}
	}
	return s, nil
}

// Holds reports whether the set holds the node that has these names.
func (s Set) Holds(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		return s.names[Key(name)] || slices.ContainsFunc(s.globs, func(glob string) bool {
			matched, _ := path.Match(glob, nodename.Normalize(name)) // Parse lets no bracket or backslash through
			return matched
		}) || slices.ContainsFunc(s.components, func(component string) bool {
			rest, within := strings.CutPrefix(name, component)
			return within && rest != "" && rest[0] > '9'
		})
	})
}

// Everything reports whether the set holds every node.
func (s Set) Everything() bool { return slices.Contains(s.globs, "*") }
