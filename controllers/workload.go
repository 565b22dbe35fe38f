package controllers

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/cluster-api/util/secret"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/internal/pipeline/observe"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/workload"
)

// connect reaches the workload cluster of a TenantCluster, with the kubeconfig that the Role of kubeconfigs would name.
func (c Clients) connect(ctx context.Context, key client.ObjectKey) (*workload.Client, error) {
	cluster, err := observe.Cluster(ctx, c.Cache, key.Namespace, key.Name)
	if err != nil {
		return nil, err
	}
	if cluster == nil || !snapshot.IsManaged(cluster, key.Name) {
		return nil, errors.New("it has no Cluster that Tenantry manages")
	}
	name := secret.Name(key.Name, secret.Kubeconfig)
	kubeconfig, err := observe.Get[corev1.Secret](ctx, c.Client, key.Namespace, name)
	if err != nil {
		return nil, err
	}
	if kubeconfig == nil || !snapshot.IsKubeconfigOf(kubeconfig, cluster) {
		return nil, fmt.Errorf("its control plane's provider has written no Secret %s", name)
	}
	return workload.Connect(kubeconfig.Data[secret.KubeconfigDataName])
}

const (
	// workloadWorkers is how many workload clusters a controller talks to at a time.
	workloadWorkers = 32
	// slotsPerTeam is how many of those workers one team's clusters can hold, however many of them hang.
	slotsPerTeam = 2
)

// slots ration a controller's workers by team. The zero value is ready for use.
type slots struct {
	mutex sync.Mutex
	taken map[string]int
}

// run calls a function if the team has a free slot, and otherwise asks for another try soon.
func (s *slots) run(team string, work func() (ctrl.Result, error)) (ctrl.Result, error) {
	if !s.add(team, 1) {
		return ctrl.Result{RequeueAfter: wait.Jitter(100*time.Millisecond, 4)}, nil
	}
	defer s.add(team, -1)
	return work()
}

func (s *slots) add(team string, count int) (fits bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.taken[team]+count > slotsPerTeam {
		return false
	}
	if s.taken == nil {
		s.taken = map[string]int{}
	}
	s.taken[team] += count
	if s.taken[team] == 0 {
		delete(s.taken, team)
	}
	return true
}
