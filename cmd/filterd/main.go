// Command filterd filters mail and web pages by what their text says.
package main

import (
	"errors"
	"fmt"
	"os"
)

func main() {
	err := newRootCommand().Execute()
	switch {
	case errors.Is(err, errNotClean):
		os.Exit(1)
	case err != nil:
		fmt.Fprintln(os.Stderr, "filterd:", err)
		os.Exit(2)
	}
}
