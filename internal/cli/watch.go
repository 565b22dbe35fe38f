package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
)

const redrawInterval = 2 * time.Second

var errWatchFormat = errors.New("--watch prints text: leave out -o, or use kubectl get --watch")

// watch draws a page until that reports its end. A terminal shows the latest page, and a pipe gets each line that is new.
// The first page is read live, so that a missing right is an error and not a wait. The rest come from a watch.
func (s *session) watch(ctx context.Context, out io.Writer, draw func(*page) (isOver bool, err error)) error {
	var shown sets.Set[string]
	show := func(context.Context) (bool, error) {
		p := newPage(out)
		isOver, err := draw(p)
		if err != nil {
			return false, err
		}
		lines := strings.Split(strings.TrimSuffix(p.String(), "\n"), "\n")
		if _, height := sizeOf(out); height > 0 {
			return isOver, redraw(out, lines, height)
		}
		shown, err = printNew(out, lines, shown)
		return isOver, err
	}
	if isOver, err := show(ctx); isOver || err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if err := s.cacheTenants(ctx); err != nil {
		return err
	}
	return wait.PollUntilContextCancel(ctx, redrawInterval, false, show)
}

// redraw leaves out the middle of a page that is too long, since the totals and the problems are at its ends.
func redraw(out io.Writer, lines []string, height int) error {
	const clearScreen = "\x1b[H\x1b[2J"
	if kept := max(2, height-2); len(lines) > kept {
		gap := fmt.Sprintf("... %d more lines", len(lines)-kept)
		lines = append(append(lines[:kept/2:kept/2], gap), lines[len(lines)-(kept-kept/2):]...)
	}
	_, err := fmt.Fprintln(out, clearScreen+strings.Join(lines, "\n"))
	return err
}

// printNew does not count a line as new for another width of its columns.
func printNew(out io.Writer, lines []string, shown sets.Set[string]) (sets.Set[string], error) {
	now := sets.New[string]()
	for _, line := range lines {
		words := strings.Join(strings.Fields(line), " ")
		now.Insert(words)
		if shown.Has(words) {
			continue
		}
		if _, err := fmt.Fprintln(out, line); err != nil {
			return nil, err
		}
	}
	return now, nil
}

// cacheTenants has the session list TenantClusters from a watch, until the context ends.
func (s *session) cacheTenants(ctx context.Context) error {
	options := cache.Options{Scheme: s.dryRun.Scheme(), Mapper: s.mapper, DefaultTransform: cache.TransformStripManagedFields()}
	if s.namespace != "" {
		options.DefaultNamespaces = map[string]cache.Config{s.namespace: {}}
	}
	config := *s.config
	config.Timeout = 0 // It would end each watch.
	tenants, err := cache.New(&config, options)
	if err != nil {
		return err
	}
	if err := observe.IndexByProfile(ctx, tenants); err != nil {
		return err
	}
	go func() { _ = tenants.Start(ctx) }() // It fails only if it is started twice.
	if !tenants.WaitForCacheSync(ctx) {
		return ctx.Err()
	}
	s.Reader = cachedTenants{s.Reader, tenants}
	return nil
}

type cachedTenants struct {
	client.Reader
	cache client.Reader
}

// List implements client.Reader.
func (r cachedTenants) List(ctx context.Context, into client.ObjectList, options ...client.ListOption) error {
	if _, isTenants := into.(*v1.TenantClusterList); isTenants {
		return r.cache.List(ctx, into, options...)
	}
	return r.Reader.List(ctx, into, options...)
}
