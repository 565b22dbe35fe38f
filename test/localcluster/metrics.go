package localcluster

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"k8s.io/client-go/rest"
)

// Metrics is the text that a /metrics endpoint served.
type Metrics string

// Metrics reads the manager's metrics.
func (m *Manager) Metrics(ctx context.Context) (Metrics, error) {
	text, err := send(ctx, http.DefaultClient, http.MethodGet, m.MetricsURL, nil)
	return Metrics(text), err
}

// Profile reads one of the manager's pprof profiles, such as "heap?gc=1".
func (m *Manager) Profile(ctx context.Context, name string) ([]byte, error) {
	return send(ctx, http.DefaultClient, http.MethodGet, m.ProfilerURL+"/"+name, nil)
}

// APIServerProfile reads one of the API server's pprof profiles, such as "profile?seconds=5".
func (c *Cluster) APIServerProfile(ctx context.Context, name string) ([]byte, error) {
	admin, err := rest.HTTPClientFor(c.Config)
	if err != nil {
		return nil, err
	}
	return send(ctx, admin, http.MethodGet, c.Config.Host+"/debug/pprof/"+name, nil)
}

// Sum adds up the series of a metric that have all the labels given, each written as name="value".
// It is an error if there is none, so that a misspelt name does not read as zero.
func (m Metrics) Sum(name string, labels ...string) (float64, error) {
	sum, found := 0.0, false
	for line := range strings.Lines(string(m)) {
		named := strings.HasPrefix(line, name+" ") || strings.HasPrefix(line, name+"{")
		if !named || slices.ContainsFunc(labels, func(label string) bool { return !strings.Contains(line, label) }) {
			continue
		}
		value, err := strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndex(line, " "):]), 64)
		if err != nil {
			return 0, err
		}
		sum, found = sum+value, true
	}
	if !found {
		return 0, fmt.Errorf("there is no metric %s%v", name, labels)
	}
	return sum, nil
}

func send(ctx context.Context, through *http.Client, method, url string, body io.Reader) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, body)
	if err != nil {
		return nil, err
	}
	response, err := through.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s %s: %s", method, url, response.Status)
	}
	return io.ReadAll(response.Body)
}
