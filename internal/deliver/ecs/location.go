package ecs

import "forewarn/parser/nodename"

const cabinetStart = `,"location":{"cabinet":"`

func appendLocation(b []byte, at nodename.Location, nid int) []byte {
	switch {
	case at.Cabinet != "":
		return endLocation(appendPlace(append(append(b, cabinetStart...), at.Cabinet...), &at), nid)
	case nid >= 0:
		return append(appendInt(append(b, `,"location":{"nid":`...), nid), '}')
	}
	return b
}

func hasBoard(at *nodename.Location) bool { return at.Cabinet[0] == 'x' }

// appendPlace follows the cabinet's name.
func appendPlace(b []byte, at *nodename.Location) []byte {
	b = appendInt(append(b, `","chassis":`...), at.Chassis)
	b = appendInt(append(b, `,"slot":`...), at.Slot)
	if hasBoard(at) {
		b = appendInt(append(b, `,"board":`...), at.Board)
	}
	return appendInt(append(b, `,"node":`...), at.Node)
}

func endLocation(b []byte, nid int) []byte {
	if nid >= 0 {
		b = appendInt(append(b, `,"nid":`...), nid)
	}
	return append(b, '}')
}
