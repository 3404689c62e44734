package main

import (
	"fmt"
	"maps"
	"runtime"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"

	"filterd/engine"
)

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the versions of the program and its built-in models",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			models, err := engine.DefaultModels()
			if err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "filterd %s %s\n", programVersion(), runtime.Version())
			for _, name := range slices.Sorted(maps.Keys(models)) {
				fmt.Fprintf(cmd.OutOrStdout(), "model %s %s\n", name, models[name].Version())
			}
			return nil
		},
	}
}

// version is set by the linker when a package is built.
var version string

// programVersion falls back on the tag or commit that go build stamps in.
func programVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
