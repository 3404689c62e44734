package main

import (
	"errors"
	"fmt"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"filterd/filterd"
)

const trustAdvice = `Wrote the certificate to %s
Wrote the key to %s; keep it secret, as it can pose as any site

1. Copy the certificate, as ca.crt, to each machine that browses through the proxy, and trust it:

   Debian, Ubuntu   cp ca.crt /usr/local/share/ca-certificates/filterd.crt && update-ca-certificates
   Fedora, RHEL     trust anchor ca.crt
   Chrome on Linux  certutil -d sql:$HOME/.pki/nssdb -A -t C,, -n filterd -i ca.crt
   Firefox          Settings, Privacy & Security, View Certificates, Authorities, Import
   macOS            security add-trusted-cert -d -k /Library/Keychains/System.keychain ca.crt
   Windows          certutil -addstore Root ca.crt

2. Then turn inspection on in the configuration:

   proxy:
     https:
       inspect: true
`

func newCACommand() *cobra.Command {
	ca := &cobra.Command{
		Use:   "ca",
		Short: "Manage the authority that HTTPS inspection signs with",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Make a private CA, and say how to trust it",
		Long: `Make a private CA with a P-256 key, valid for ten years, at proxy.https.ca_cert
and proxy.https.ca_key: by default ca.crt and ca.key beside the configuration.
Existing files are never replaced.`,
		Args: noArguments,
	}
	path := configFlag(cmd)
	name := cmd.Flags().String("name", "", "call the CA `NAME` in browsers (default \"filterd CA\" and the date)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *name == "" {
			*name = "filterd CA " + time.Now().Format(time.DateOnly)
		}
		if utf8.RuneCountInString(*name) > 64 {
			return errors.New("a certificate's name can have 64 characters at most; shorten --name")
		}
		certificate, key, err := filterd.InitCA(*path, *name)
		if err != nil {
			return err
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), trustAdvice, certificate, key)
		return err
	}
	ca.AddCommand(cmd)
	return ca
}
