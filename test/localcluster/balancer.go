package localcluster

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"slices"
	"sync"
	"syscall"
)

// balancer stands for the webhook's Service. It takes turns by request, not by connection:
// to a loopback address the API server sends every call over one HTTP/2 connection.
type balancer struct {
	server    *http.Server
	transport http.RoundTripper

	mutex    sync.Mutex
	managers []*Manager
	turn     int
}

func (c *Cluster) startBalancer(port int) (*balancer, error) {
	pair, err := tls.LoadX509KeyPair(c.state("tls.crt"), c.state("tls.key"))
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", address(port))
	if err != nil {
		return nil, err
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(c.cert)
	b := &balancer{transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, MaxIdleConnsPerHost: 64}}
	quiet := log.New(io.Discard, "", 0)
	b.server = &http.Server{
		TLSConfig: &tls.Config{Certificates: []tls.Certificate{pair}},
		ErrorLog:  quiet,
		Handler: &httputil.ReverseProxy{
			Transport: b,
			Rewrite:   func(r *httputil.ProxyRequest) { r.Out.URL.Scheme = "https" },
			ErrorLog:  quiet,
			ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
				http.Error(w, err.Error(), http.StatusBadGateway)
			},
		},
	}
	// Serving ends only when Stop closes the server.
	go func() { _ = b.server.ServeTLS(listener, "", "") }()
	return b, nil
}

// RoundTrip passes over managers that are not ready or not listening. A call that reached one is never sent again.
func (b *balancer) RoundTrip(request *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return nil, err
	}
	for _, m := range b.inTurn() {
		if m.starting.Load() {
			continue
		}
		attempt := request.Clone(request.Context())
		attempt.URL.Host = m.webhook
		attempt.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
		attempt.Body = io.NopCloser(bytes.NewReader(body))
		response, err := b.transport.RoundTrip(attempt)
		if errors.Is(err, syscall.ECONNREFUSED) {
			continue
		}
		if err == nil {
			m.admissions.Add(1)
		}
		return response, err
	}
	return nil, errors.New("no manager is running")
}

func (b *balancer) inTurn() []*Manager {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.turn = (b.turn + 1) % max(1, len(b.managers))
	return slices.Concat(b.managers[b.turn:], b.managers[:b.turn])
}

func (b *balancer) add(m *Manager) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.managers = append(b.managers, m)
}

// keepFirst returns the managers that it drops.
func (b *balancer) keepFirst() []*Manager {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	dropped := slices.Clone(b.managers[1:])
	b.managers = b.managers[:1]
	return dropped
}
