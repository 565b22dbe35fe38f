package manager

import (
	"context"
	"net/http"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/webhook"
)

// longestAdmission is the most that an API server waits for a webhook.
const longestAdmission = 30 * time.Second

// drainingServer answers the requests that are under way when the manager stops. controller-runtime's server waits for
// them but cancels their contexts, and a request that cannot be checked is refused.
type drainingServer struct {
	webhook.Server
	// running ends when the manager stops. It is set before the first request.
	running context.Context
}

// Start implements manager.Runnable.
func (s *drainingServer) Start(ctx context.Context) error {
	s.running = ctx
	return s.Server.Start(ctx)
}

// Register implements webhook.Server. A request's context still ends when its client has gone.
func (s *drainingServer) Register(path string, handler http.Handler) {
	s.Server.Register(path, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(request.Context()), longestAdmission)
		defer cancel()
		context.AfterFunc(request.Context(), func() {
			if s.running.Err() == nil {
				cancel()
			}
		})
		handler.ServeHTTP(w, request.WithContext(ctx))
	}))
}
