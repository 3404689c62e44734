package main

import (
	"context"
	"log"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/coreos/go-systemd/v22/daemon"
	"github.com/spf13/cobra"

	"filterd/filterd"
)

func newServeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the milter and the proxy",
		Long: `Run the milter and the proxy.

Changes to the configuration and to model files take effect by themselves, or
at once on SIGHUP. SIGTERM and SIGINT finish the work in hand and exit 0.`,
		Args: noArguments,
	}
	path := configFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGTERM, syscall.SIGINT)
		defer stop()
		context.AfterFunc(ctx, func() {
			stop() // A second signal ends the process without draining.
			daemon.SdNotify(false, daemon.SdNotifyStopping)
		})
		reload := make(chan os.Signal, 1)
		signal.Notify(reload, syscall.SIGHUP)
		// Mail must keep flowing if whatever reads the log goes away.
		signal.Ignore(syscall.SIGPIPE)

		return filterd.Serve(ctx, filterd.Options{
			ConfigPath: *path,
			Log:        cmd.ErrOrStderr(),
			Reload:     reload,
			Ready:      func(filterd.Addrs) { daemon.SdNotify(false, daemon.SdNotifyReady) },
			Logging: func(logger *slog.Logger) {
				log.SetFlags(0)
				log.SetOutput(libraryLog{logger})
			},
		})
	}
	return cmd
}
