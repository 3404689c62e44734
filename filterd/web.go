package filterd

import (
	"net"

	"filterd/proxy"
)

// startWeb starts the servers of the web front end, and returns them.
func (d *daemon) startWeb(start func(string, server, net.Listener) server, l listeners) []server {
	settings := func() *proxy.Settings { return &d.current.Load().proxy }
	return []server{start("proxy", proxy.NewServer(settings, d.reporter("web"), d.log), l.proxy)}
}

func (d *daemon) proxySettings(s *Snapshot) proxy.Settings {
	c := s.config
	return proxy.Settings{
		Scanner: s.engine, Policy: c.Web.Web, Limits: s.Limits(),
		Timeout: c.Web.Timeout, OnError: c.Web.OnError,
		AllowClients: c.Proxy.AllowClients, AllowDestinations: c.Proxy.AllowDestinations,
		ConnectPorts: c.Proxy.ConnectPorts, OwnListeners: d.addrs.tcp(),
	}
}
