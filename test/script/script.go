// Package script runs a command that checks what it does with Gomega, outside any test: the demo, the benchmark, the soak.
package script

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/go-logr/logr"
	"github.com/onsi/gomega"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/tenantry-io/tenantry/test/localcluster"
)

type failure string

func (f failure) Error() string { return string(f) }

// Main runs a script and exits, with 1 if an assertion failed. A failure or an interrupt runs the script's deferred calls.
func Main(script func(ctx context.Context)) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	log.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
	gomega.RegisterFailHandler(func(message string, _ ...int) { panic(failure(message)) })
	gomega.SetDefaultEventuallyTimeout(5 * time.Minute)
	gomega.SetDefaultEventuallyPollingInterval(250 * time.Millisecond)
	gomega.SetDefaultConsistentlyPollingInterval(250 * time.Millisecond)
	gomega.EnforceDefaultTimeoutsWhenUsingContexts()
	err := Try(func() { script(ctx) })
	if ctx.Err() != nil {
		err = failure("interrupted")
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "\nFAILED:", err)
		os.Exit(1)
	}
}

// Try turns a failed assertion into an error. A goroutine that asserts must run under it.
func Try(part func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			err = cause
		default:
			panic(cause)
		}
	}()
	part()
	return nil
}

// Must is the value of a call that has to succeed.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}

// Check fails the script, with the error's own words, unless it is nil.
func Check(err error) {
	if err != nil {
		panic(failure(err.Error()))
	}
}

// WithCluster starts a cluster, uses it and stops it. After a failure it prints the end of the manager's log.
func WithCluster(ctx context.Context, options localcluster.Options, use func(*localcluster.Cluster)) {
	cluster := Must(localcluster.Start(ctx, options))
	defer func() { Check(cluster.Stop()) }()
	err := Try(func() { use(cluster) })
	if err != nil && ctx.Err() == nil {
		fmt.Fprintf(os.Stderr, "\nThe manager's log ends:\n%s", cluster.LogTail(localcluster.ManagerName, 20))
	}
	Check(err)
}
