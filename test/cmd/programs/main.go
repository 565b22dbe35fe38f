// Command programs builds the pinned programs that it is given, and links them into bin/.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/tenantry-io/tenantry/test/programs"
)

func main() {
	if err := build(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func build(names []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	for _, name := range names {
		if err := programs.Program(name).Build(ctx, os.Stderr); err != nil {
			return err
		}
	}
	return nil
}
