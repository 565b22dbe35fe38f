package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/util/workqueue"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// sideBySide is how many clusters a command works on at a time. Each may add one match condition to a webhook, which takes 64.
const sideBySide = 16

// selection is the flags -A and -l, which pick Clusters in place of names.
type selection struct {
	everywhere bool
	selector   string
	connection *connection
}

func addSelection(cmd *cobra.Command, connection *connection) *selection {
	s := &selection{connection: connection}
	cmd.Flags().BoolVarP(&s.everywhere, "all-namespaces", "A", false, "take the Clusters of every namespace")
	cmd.Flags().StringVarP(&s.selector, "selector", "l", "", "take the Clusters that have these labels")
	return s
}

func (s *selection) isSet() bool { return s.everywhere || s.selector != "" }

// check needs no cluster.
func (s *selection) check(names []string, otherwise string) error {
	hasNamespace := s.connection.overrides.Context.Namespace != ""
	switch {
	case len(names) > 0 && s.isSet():
		return errors.New("give names, or -A or -l, but not both")
	case slices.Contains(names, ""), len(names) == 0 && !s.isSet() && !hasNamespace:
		return errors.New("name one Cluster or more, or pass -n, -A or -l" + otherwise)
	}
	return nil
}

// clusters returns those that are named, or else those that the flags select and that the command applies to.
func (s *selection) clusters(ctx context.Context, session *session, names []string, applies func(*clusterv1.Cluster) bool) ([]client.ObjectKey, error) {
	var keys []client.ObjectKey
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		keys = append(keys, client.ObjectKey{Namespace: session.namespace, Name: name})
	}
	if len(names) > 0 {
		return keys, nil
	}
	selector, err := labels.Parse(s.selector)
	if err != nil {
		return nil, fmt.Errorf("--selector: %w", err)
	}
	options := &client.ListOptions{LabelSelector: selector}
	if !s.everywhere {
		options.Namespace = session.namespace
	}
	list := &clusterv1.ClusterList{}
	if err := session.List(ctx, list, options); err != nil {
		return nil, fmt.Errorf("listing Clusters: %w", err)
	}
	for i := range list.Items {
		if applies(&list.Items[i]) {
			keys = append(keys, client.ObjectKeyFromObject(&list.Items[i]))
		}
	}
	return keys, nil
}

// forEach goes on after a cluster's failure, and returns the errors in the order of the keys. As each of several clusters
// ends, standard error gets a line with the word for its success.
func forEach(cmd *cobra.Command, keys []client.ObjectKey, success string, work func(i int) error) []error {
	failures := make([]error, len(keys))
	for i := range failures {
		failures[i] = context.Canceled // It stays so if the command is interrupted before its turn.
	}
	var lock sync.Mutex
	ended := 0
	workqueue.ParallelizeUntil(cmd.Context(), sideBySide, len(keys), func(i int) {
		failures[i] = work(i)
		outcome := success
		if failures[i] != nil {
			outcome = "failed"
		}
		lock.Lock()
		defer lock.Unlock()
		ended++
		if len(keys) > 1 {
			fmt.Fprintf(cmd.ErrOrStderr(), "[%d/%d] %s: %s\n", ended, len(keys), keys[i], outcome)
		}
	})
	return failures
}

// warnings gathers those of many clusters. Each begins with the field or the object that it is about.
type warnings struct {
	first map[string]string
	count map[string]int
}

func (w *warnings) add(key client.ObjectKey, texts []string) {
	if w.first == nil {
		w.first = map[string]string{}
		w.count = map[string]int{}
	}
	seen := map[string]bool{}
	for _, text := range texts {
		_, message, _ := strings.Cut(text, ": ")
		if w.count[message] == 0 {
			w.first[message] = "Cluster " + key.String() + ": " + text
		}
		if !seen[message] {
			w.count[message]++
		}
		seen[message] = true
	}
}

// print gives each warning once.
func (w *warnings) print(cmd *cobra.Command) {
	for _, message := range slices.Sorted(maps.Keys(w.first)) {
		if others := w.count[message] - 1; others > 0 {
			warn(cmd, "%s (also in %s)", w.first[message], count(others, "other cluster"))
		} else {
			warn(cmd, "%s", w.first[message])
		}
	}
}

// tableOfFailures adds a row for each cluster that has failed, and returns how many have.
func tableOfFailures(p *page, keys []client.ObjectKey, failures []error) int {
	var rows [][]any
	for i, err := range failures {
		if err != nil {
			rows = append(rows, []any{keys[i].Namespace, keys[i].Name, err.Error()})
		}
	}
	p.table("NAMESPACE\tNAME\tWHY", rows)
	return len(rows)
}
