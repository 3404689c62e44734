package filterd

import (
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"filterd/filterd/internal/config"
	"filterd/proxy"
)

// The settings that name a file for the proxy.
const (
	caCertKey   = "proxy.https.ca_cert"
	caKeyKey    = "proxy.https.ca_key"
	rootsKey    = "proxy.https.extra_roots"
	htpasswdKey = "proxy.auth.htpasswd"
	pageKey     = "web.block_page"
)

// webFiles holds those files by setting.
type webFiles map[string]webFile

type webFile struct {
	path, content string
	// public is set if every user may read it, and denied if this one may not.
	public, denied bool
}

// webPaths lists the files that are in use, by setting.
func webPaths(c *config.Config) map[string]string {
	paths := map[string]string{
		rootsKey: c.Path(c.Proxy.HTTPS.ExtraRoots), htpasswdKey: c.Path(c.Proxy.Auth.Htpasswd), pageKey: c.Path(c.Web.BlockPage),
	}
	if c.Proxy.HTTPS.Inspect {
		paths[caCertKey], paths[caKeyKey] = c.Path(c.Proxy.HTTPS.CACert), c.Path(c.Proxy.HTTPS.CAKey)
	}
	maps.DeleteFunc(paths, func(_, path string) bool { return path == "" })
	return paths
}

func (in *inputs) readWebFiles(lenient bool) error {
	in.web = webFiles{}
	paths := webPaths(in.config)
	for _, key := range slices.Sorted(maps.Keys(paths)) {
		file := webFile{path: paths[key]}
		var content []byte
		err := checkRegular(file.path)
		if err == nil {
			content, err = os.ReadFile(file.path)
		}
		switch {
		case lenient && errors.Is(err, fs.ErrPermission):
			file.denied = true
		case errors.Is(err, fs.ErrPermission):
			return in.config.Locate(fmt.Errorf("%s: %w; let the daemon's user read it", key, err))
		case errors.Is(err, fs.ErrNotExist) && (key == caCertKey || key == caKeyKey):
			return in.config.Locate(fmt.Errorf("%s: %w; make a CA with filterd ca init", key, err))
		case err != nil:
			return in.config.Locate(fmt.Errorf("%s: %w", key, err))
		}
		if info, err := os.Stat(file.path); err == nil {
			file.public = info.Mode()&0o004 != 0
		}
		file.content = strings.TrimPrefix(string(content), "\ufeff")
		in.web[key] = file
	}
	return nil
}

// mayBeUnfinished reports whether a file is only the start of what it was, or
// one half of the CA has changed without the other.
func (old webFiles) mayBeUnfinished(now webFiles) bool {
	for key, file := range now {
		if before := old[key].content; before != file.content && strings.HasPrefix(before, file.content) {
			return true
		}
	}
	return (old[caCertKey].content == now[caCertKey].content) != (old[caKeyKey].content == now[caKeyKey].content)
}

func (s *Snapshot) parseWebFiles() error {
	var faults []error
	settings := &s.webSettings
	parse := func(key string, read func(content []byte) error) {
		if file, named := s.web[key]; file.denied {
			s.warnings = append(s.warnings, fmt.Sprintf("%s was not checked, as this user may not read %s", key, file.path))
		} else if named {
			if err := read([]byte(file.content)); err != nil {
				faults = append(faults, s.config.Locate(fmt.Errorf("%s: %s: %w", key, file.path, err)))
			}
		}
	}
	if key := s.web[caKeyKey]; key.denied {
		parse(caKeyKey, nil)
	} else {
		parse(caCertKey, func(content []byte) (err error) {
			settings.Authority, err = proxy.ParseAuthority(content, []byte(key.content))
			return err
		})
	}
	parse(rootsKey, func(content []byte) (err error) {
		if settings.Roots, err = x509.SystemCertPool(); err == nil && !settings.Roots.AppendCertsFromPEM(content) {
			err = errors.New("it holds no certificate; give PEM, which starts -----BEGIN CERTIFICATE-----")
		}
		return err
	})
	parse(htpasswdKey, func(content []byte) (err error) {
		settings.Users, err = proxy.ParseUsers(content)
		return err
	})
	parse(pageKey, func(content []byte) (err error) {
		settings.Page, err = proxy.ParsePage(content)
		return err
	})

	if key := s.web[caKeyKey]; key.public {
		s.warnings = append(s.warnings, fmt.Sprintf("every user may read the CA's key, and so pose as any site; run chmod 600 %s", key.path))
	}
	const notice = 60 * 24 * time.Hour
	if a := settings.Authority; a != nil && time.Until(a.Certificate().NotAfter) < notice {
		s.warnings = append(s.warnings, fmt.Sprintf("the CA expires on %s, when inspected sites will stop working; replace it", a.Certificate().NotAfter.Format(time.DateOnly)))
	}
	return errors.Join(faults...)
}
