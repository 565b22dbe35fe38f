// Package workload is the manager's only client of workload clusters. The other side is the tenant's, so a Client
// lasts for one task, keeps no watch, follows no redirect, and bounds its time and what it reads.
// It imports only access and encoding.
package workload

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/tenantry-io/tenantry/internal/encoding/excerpt"
)

const (
	// Timeout bounds all the requests of one Client together.
	Timeout = 10 * time.Second
	// maxResponse bounds one answer, and maxTotal those of one Client together.
	maxResponse = 4 << 20
	maxTotal    = 32 << 20
	// maxValues bounds the values in one answer: three bytes of JSON can decode into a struct of hundreds.
	maxValues = 50_000
	pageSize  = "100"
)

// Client makes the requests of one task, one at a time.
type Client struct {
	// Server and CertificateAuthority are the kubeconfig's.
	Server               string
	CertificateAuthority []byte

	base       *url.URL
	transport  *http.Transport
	authorized http.RoundTripper
	deadline   time.Time
	bytesLeft  int
}

// Connect returns a client for a kubeconfig. The caller closes it.
func Connect(kubeconfig []byte) (*Client, error) {
	parsed, err := clientcmd.Load(kubeconfig)
	if err != nil {
		return nil, errors.New("its kubeconfig cannot be parsed") // The parser's error may quote a key.
	}
	if !isSelfContained(parsed) {
		return nil, errors.New("its kubeconfig would run a program or read a file")
	}
	config, err := clientcmd.NewDefaultClientConfig(*parsed, nil).ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("its kubeconfig cannot be used: %w", err)
	}
	config.UserAgent = "tenantry-manager"
	c := &Client{Server: config.Host, CertificateAuthority: config.CAData, deadline: time.Now().Add(Timeout), bytesLeft: maxTotal}
	if c.base, _, err = rest.DefaultServerUrlFor(config); err != nil {
		return nil, err
	}

	// client-go would keep a transport and its connections for each cluster that it has seen.
	c.transport = &http.Transport{Proxy: http.ProxyFromEnvironment, MaxResponseHeaderBytes: 64 << 10}
	if config.Proxy != nil {
		c.transport.Proxy = config.Proxy
	}
	if c.transport.TLSClientConfig, err = rest.TLSConfigFor(config); err != nil {
		return nil, err
	}
	c.authorized, err = rest.HTTPWrappersForConfig(config, c.transport)
	return c, err
}

func isSelfContained(config *clientcmdapi.Config) bool {
	for _, user := range config.AuthInfos {
		if user.Exec != nil || user.AuthProvider != nil {
			return false
		}
	}
	for _, file := range clientcmd.GetConfigFileReferences(config) {
		if *file != "" {
			return false
		}
	}
	return true
}

// Close ends the client's connections.
func (c *Client) Close() { c.transport.CloseIdleConnections() }

// request is one call of the API.
type request struct {
	method, path string
	query        url.Values
	// metadataOnly asks for a list's items without spec and status.
	metadataOnly bool
	// body is sent as JSON. With the method PATCH, it is a server-side apply.
	body any
}

// do decodes the answer into a pointer, unless that is nil.
func (c *Client) do(ctx context.Context, r request, into any) error {
	ctx, cancel := context.WithDeadline(ctx, c.deadline)
	defer cancel()
	code, answer, err := c.send(ctx, r)
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("its API server did not answer within %s", Timeout)
	}
	if err != nil {
		return err
	}
	if code >= http.StatusMultipleChoices {
		var status metav1.Status
		_ = json.Unmarshal(answer, &status) // Without a status, the code is all there is to say.
		message := fmt.Sprintf("its API server answered %s %s with %d: %s", r.method, r.path, code, cmp.Or(status.Message, http.StatusText(code)))
		return &apierrors.StatusError{ErrStatus: metav1.Status{Code: int32(code), Message: excerpt.Of(message, 500)}}
	}
	if into != nil && json.Unmarshal(answer, into) != nil {
		return fmt.Errorf("its API server's answer to %s %s cannot be decoded", r.method, r.path)
	}
	return nil
}

func (c *Client) send(ctx context.Context, r request) (code int, answer []byte, err error) {
	var body []byte
	if r.body != nil {
		if body, err = json.Marshal(r.body); err != nil {
			return 0, nil, err
		}
	}
	target := c.base.JoinPath(r.path)
	target.RawQuery = r.query.Encode()
	call, err := http.NewRequestWithContext(ctx, r.method, target.String(), bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	call.Header.Set("Accept", "application/json")
	if r.metadataOnly {
		call.Header.Set("Accept", "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json")
	}
	call.Header.Set("Content-Type", "application/json")
	if r.method == http.MethodPatch {
		call.Header.Set("Content-Type", "application/apply-patch+yaml")
	}

	response, err := c.authorized.RoundTrip(call)
	if err != nil {
		return 0, nil, fmt.Errorf("its API server cannot be reached: %w", err)
	}
	defer response.Body.Close()
	limit := min(maxResponse, c.bytesLeft)
	if answer, err = io.ReadAll(io.LimitReader(response.Body, int64(limit)+1)); err != nil {
		return 0, nil, fmt.Errorf("reading its API server's answer: %w", err)
	}
	if len(answer) > limit || bytes.Count(answer, []byte(",")) > maxValues {
		return 0, nil, fmt.Errorf("its API server's answer to %s %s is too large", r.method, r.path)
	}
	c.bytesLeft -= len(answer)
	return response.StatusCode, answer, nil
}

// each calls a function with every item of a list, a page at a time. A kind that the cluster does not serve has none.
func each[T any](ctx context.Context, c *Client, r request, visit func(*T)) error {
	r.method = http.MethodGet
	if r.query == nil {
		r.query = url.Values{}
	}
	r.query.Set("limit", pageSize)
	for {
		var page struct {
			Metadata metav1.ListMeta `json:"metadata"`
			Items    []T             `json:"items"`
		}
		if err := c.do(ctx, r, &page); apierrors.IsNotFound(err) {
			return nil
		} else if err != nil {
			return err
		}
		for i := range page.Items {
			if time.Now().After(c.deadline) {
				return fmt.Errorf("its objects could not all be read within %s", Timeout)
			}
			visit(&page.Items[i])
		}
		if page.Metadata.Continue == "" {
			return nil
		}
		r.query.Set("continue", page.Metadata.Continue)
	}
}

// inNamespace is the path of a resource in a namespace that the workload cluster has named.
func inNamespace(api, namespace, resource string) string {
	return api + "/namespaces/" + url.PathEscape(namespace) + "/" + resource
}
