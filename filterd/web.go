package filterd

import (
	"cmp"
	"net"
	"runtime"

	"filterd/engine/policy"
	"filterd/filterd/internal/config"
	"filterd/proxy"
)

// startWeb starts the servers of the web front end, and returns them.
func (d *daemon) startWeb(start func(string, server, net.Listener) server, l listeners) []server {
	settings := func() *proxy.Settings { return &d.current.Load().proxy }
	web := proxy.NewServer(settings, d.reporter("web"), d.log, webCapacity(d.current.Load().config))
	return []server{start("proxy", web, l.proxy), start("ICAP", web.ICAP(d.reporter("icap")), l.icap)}
}

func webCapacity(c *config.Config) proxy.Capacity {
	cores := runtime.GOMAXPROCS(0)
	if c.Milter.Listen != "" {
		cores = max(1, cores/2) // The rest is left for mail.
	}
	return proxy.Capacity{Connections: c.Proxy.MaxConnections, Buffered: c.Proxy.MaxBuffered, Scans: cmp.Or(int(c.Proxy.MaxScans), cores)}
}

func (d *daemon) proxySettings(s *Snapshot) proxy.Settings {
	settings := s.webSettings
	settings.OwnListeners = d.addrs.tcp()
	return settings
}

// buildWeb needs the engine, and the rules as they stand once bound to it.
func (s *Snapshot) buildWeb() error {
	c := s.config
	upstream, _ := c.Proxy.Upstream.Parse() // It was checked with the rest.
	s.webSettings = proxy.Settings{
		Scanner: s.engine, Policy: c.Web.Web, Limits: s.Limits(),
		Timeout: c.Web.Timeout, OnError: c.Web.OnError,
		AllowClients: c.Proxy.AllowClients, AllowDestinations: c.Proxy.AllowDestinations,
		ConnectPorts: c.Proxy.ConnectPorts, ICAPClients: c.Proxy.ICAP.AllowClients,
		Anonymous:   c.Proxy.Auth.ExemptClients,
		ExemptHosts: policy.Hosts(c.Proxy.HTTPS.ExemptHosts), ExemptGroups: c.Proxy.HTTPS.ExemptGroups,
		Upstream: proxy.Upstream{URL: upstream, ExceptHosts: c.Proxy.Upstream.ExceptHosts},
	}
	if c.Web.UploadRules == nil {
		s.webSettings.Policy.UploadRules = c.Mail.UploadRules()
	}
	return s.parseWebFiles()
}
