package listen

import "fmt"

// Directions says of each listener what it takes and where, for people. It must not be called beside Apply or Close.
func (a *Listeners) Directions() (places []string) {
	for _, l := range a.listeners {
		over := l.Network
		if l.rules.Load().TLS != nil {
			over = "tls"
		}
		places = append(places, fmt.Sprintf("%s on %s (%s)", l.Protocol, l.socket.address(), over))
	}
	return places
}
