package controllers

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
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
	ctx, cancel := context.WithTimeout(ctx, workload.Timeout)
	defer cancel()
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
	slotsPerTeam = 4
	// retrySlot is how soon urgent work looks for a free slot again.
	retrySlot = 50 * time.Millisecond
)

// slots ration a controller's workers: a few for each namespace, and one for each cluster. The zero value is ready for use.
type slots struct {
	mutex sync.Mutex
	busy  sets.Set[client.ObjectKey]
}

// run calls a function if the cluster gets a slot, and otherwise asks for another try.
func (s *slots) run(cluster client.ObjectKey, retry time.Duration, work func() (ctrl.Result, error)) (ctrl.Result, error) {
	if !s.take(cluster) {
		return ctrl.Result{RequeueAfter: wait.Jitter(retry, 2)}, nil
	}
	defer s.release(cluster)
	return work()
}

func (s *slots) take(cluster client.ObjectKey) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	ofTeam := 0
	for other := range s.busy {
		if other.Namespace == cluster.Namespace {
			ofTeam++
		}
	}
	if s.busy.Has(cluster) || ofTeam >= slotsPerTeam {
		return false
	}
	if s.busy == nil {
		s.busy = sets.New[client.ObjectKey]()
	}
	s.busy.Insert(cluster)
	return true
}

func (s *slots) release(cluster client.ObjectKey) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.busy.Delete(cluster)
}
