package localcluster

import (
	"os"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = It("finds the race detector's reports in the logs, also one that a kill cut off", func() {
	cluster := &Cluster{Dir: GinkgoT().TempDir()}
	for name, log := range map[string]string{
		"manager": "started\n==================\nWARNING: DATA RACE\nWrite at 0x01 by goroutine 7:\n==================\nstopped\n",
		"second":  "==================\nWARNING: DATA RACE\nRead at 0x02",
		"etcd":    "WARNING: no fsync\n",
	} {
		Expect(os.WriteFile(cluster.newProcess(name).LogFile(), []byte(log), 0o600)).To(Succeed())
	}
	Expect(cluster.DataRaces()).To(ConsistOf(
		"manager.log: WARNING: DATA RACE\nWrite at 0x01 by goroutine 7:\n==================",
		"second.log: WARNING: DATA RACE\nRead at 0x02",
	))
})
