package app

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"time"

	"golang.org/x/net/netutil"

	"github.com/parley/parley/internal/overload"
)

// sideConnections bounds each side listener, none of which serves a crowd.
const sideConnections = 64

// ListenerSettings are the flags of overload, monitoring and shutdown.
type ListenerSettings struct {
	Overload      overload.Settings `embed:""`
	MetricsListen string            `placeholder:"HOST:PORT" help:"Address for Prometheus metrics, such as 127.0.0.1:9464. It asks for no key, so keep it private."`
	Pprof         bool              `help:"Serve Go's profiles at /debug/pprof/ on that address."`
	ShutdownDelay time.Duration     `default:"0" help:"How long to go on serving after a stop signal while /readyz fails, so that a load balancer notices first."`
}

// sideListeners are those beside the main one. Each is nil unless the settings call for it.
type sideListeners struct {
	metrics, redirect net.Listener
	// local gives commands on this machine plain HTTP when the main listener has TLS,
	// whose certificate may be missing, expired, or for a name that does not lead here.
	local net.Listener
}

func (a *App) listenBeside() error {
	if a.Settings.Pprof && a.Settings.MetricsListen == "" {
		return errors.New("--pprof needs --metrics-listen")
	}
	var local string
	if a.certificates != nil {
		local = "127.0.0.1:0"
	}
	for _, side := range []struct {
		what, address string
		listener      *net.Listener
	}{
		{"--metrics-listen", a.Settings.MetricsListen, &a.side.metrics},
		{"--redirect-listen", a.Settings.HTTPS.RedirectListen, &a.side.redirect},
		{"the loopback port for commands", local, &a.side.local},
	} {
		if side.address == "" {
			continue
		}
		listener, err := net.Listen("tcp", side.address)
		if err != nil {
			return fmt.Errorf("%s: %w", side.what, err)
		}
		*side.listener = netutil.LimitListener(listener, sideConnections)
	}
	return nil
}

func (s sideListeners) close() {
	for _, listener := range []net.Listener{s.metrics, s.redirect, s.local} {
		if listener != nil {
			_ = listener.Close() // Serve may have closed it
		}
	}
}

// connectionOwner names whose share a connection counts against. A proxy, or this
// machine, may speak for any number of callers.
func (a *App) connectionOwner(remote net.Addr) string {
	withPort, _ := netip.ParseAddrPort(remote.String())
	address := withPort.Addr().Unmap().WithZone("")
	if address.IsLoopback() || a.Settings.TrustedProxy.Contains(address) {
		return ""
	}
	return a.limiter.Network(address)
}

// ListenerURL is where the listener answers, as seen from this machine.
func (a *App) ListenerURL(listener net.Listener) string {
	if a.certificates != nil {
		return urlOf("https", listener)
	}
	return urlOf("http", listener)
}

// LocalURL is where a command on this machine reaches the server.
func (a *App) LocalURL(listener net.Listener) string {
	if a.side.local != nil {
		listener = a.side.local
	}
	return urlOf("http", listener)
}

func urlOf(scheme string, listener net.Listener) string {
	address := listener.Addr().(*net.TCPAddr)
	host := address.IP.String()
	if address.IP.IsUnspecified() {
		host = "127.0.0.1"
	}
	return scheme + "://" + net.JoinHostPort(host, strconv.Itoa(address.Port))
}

func isLoopback(listener net.Listener) bool { return listener.Addr().(*net.TCPAddr).IP.IsLoopback() }
