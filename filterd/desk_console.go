package filterd

import (
	"crypto/tls"
	"fmt"
	"net"
	"net/http"

	"filterd/filterd/internal/config"
	"filterd/filterd/internal/console"
)

func (d *daemon) newConsole() http.Handler {
	return console.New(func() console.Running {
		s := d.current.Load().Snapshot
		running := console.Running{Desk: d.newDesk(s), Categories: s.categories, Summary: s.Summary}
		if fault := d.reloadFault.Load(); fault != nil {
			running.ReloadFault = *fault
		}
		return running
	}, d.log)
}

// secureAdmin adds TLS if it is configured. The files are read at each
// handshake, which is rare here, so a renewed certificate needs no reload.
func (d *daemon) secureAdmin(listener net.Listener) net.Listener {
	atStart := d.current.Load().config.Admin.TLS
	if listener == nil || atStart.Cert == "" {
		return listener
	}
	return tls.NewListener(listener, &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		files := d.current.Load().config.Admin.TLS
		if files == (config.AdminTLS{}) {
			files = atStart
		}
		certificate, err := tls.LoadX509KeyPair(files.Cert, files.Key)
		if err != nil {
			return nil, fmt.Errorf("admin.tls: %w", err)
		}
		return &certificate, nil
	}})
}
