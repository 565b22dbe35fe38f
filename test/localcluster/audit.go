package localcluster

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"
)

// auditPolicy logs each request of a ServiceAccount or a login once, when it is over. For a watch that is when it closes.
const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived, ResponseStarted]
rules:
- {level: Metadata, userGroups: [system:serviceaccounts, tenantry:admins, tenantry:viewers]}
`

// Request is a ServiceAccount's or a login's request, as the API server's audit log has it.
type Request struct {
	Verb      string `json:"verb"`
	URI       string `json:"requestURI"`
	UserAgent string `json:"userAgent"`
	User      struct {
		Name string `json:"username"`
	} `json:"user"`
	Object struct {
		Resource    string `json:"resource"`
		Subresource string `json:"subresource"`
		Namespace   string `json:"namespace"`
		Name        string `json:"name"`
	} `json:"objectRef"`
	Response struct {
		Code int `json:"code"`
	} `json:"responseStatus"`
	Received time.Time `json:"requestReceivedTimestamp"`
}

// IsWrite says whether the request asks for a change, in earnest or as a dry run.
func (r Request) IsWrite() bool { return !slices.Contains([]string{"get", "list", "watch"}, r.Verb) }

// IsDryRun says whether the request is a dry run.
func (r Request) IsDryRun() bool { return strings.Contains(r.URI, "dryRun=") }

// IsLeaderElection says whether controller-runtime's leader election sent the request, or an event about it.
func (r Request) IsLeaderElection() bool { return strings.HasSuffix(r.UserAgent, "/leader-election") }

// GomegaString keeps a failure's message short.
func (r Request) GomegaString() string { return r.String() }

func (r Request) String() string { return fmt.Sprintf("%s %s: %d", r.Verb, r.URI, r.Response.Code) }

// RequestLog is the audit log from some moment on.
type RequestLog struct {
	path     string
	begun    time.Time
	offset   int64
	midLine  bool
	requests []Request
}

func (c *Cluster) auditLog() string { return c.state("audit.log") }

// Requests begins a log of the requests that arrive, and the watches that end, from now on.
// The cluster must have been started with Audit.
func (c *Cluster) Requests() (*RequestLog, error) {
	info, err := os.Stat(c.auditLog())
	if err != nil {
		return nil, fmt.Errorf("the cluster has no audit log: start it with Options.Audit (%w)", err)
	}
	// One byte back is a line's end, or the middle of a line that is being written. Read skips to the next either way.
	return &RequestLog{path: c.auditLog(), begun: time.Now().Truncate(time.Microsecond), offset: max(0, info.Size()-1), midLine: info.Size() > 0}, nil
}

// Read returns those of the requests so far that keep accepts.
func (l *RequestLog) Read(keep func(Request) bool) ([]Request, error) {
	file, err := os.Open(l.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if _, err := file.Seek(l.offset, io.SeekStart); err != nil {
		return nil, err
	}
	for lines := bufio.NewReader(file); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return slices.DeleteFunc(slices.Clone(l.requests), func(r Request) bool { return !keep(r) }), nil
		} else if err != nil {
			return nil, err
		}
		l.offset += int64(len(line))
		if l.midLine {
			l.midLine = false
			continue
		}
		var request Request
		if err := json.Unmarshal(line, &request); err != nil {
			return nil, fmt.Errorf("reading %s: %w", l.path, err)
		}
		// A write can be seen before its line is, so the offset alone would let an earlier request in.
		if request.Verb == "watch" || !request.Received.Before(l.begun) {
			l.requests = append(l.requests, request)
		}
	}
}

// ManagerWrites returns the manager's writes and dry runs so far in a namespace, or in all if it is empty.
// Leader election is left out.
func (l *RequestLog) ManagerWrites(namespace string) ([]Request, error) {
	return l.Read(func(r Request) bool {
		return r.User.Name == ManagerUser && r.IsWrite() && !r.IsLeaderElection() && (namespace == "" || r.Object.Namespace == namespace)
	})
}
