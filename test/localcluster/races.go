package localcluster

import (
	"os"
	"path/filepath"
	"regexp"
)

// raceReport ends at the detector's closing line, or at the end of the log if the process was killed before that.
var raceReport = regexp.MustCompile(`(?s)WARNING: DATA RACE\n.*?(={18}|$)`)

// DataRaces returns what Go's race detector has reported in any log, also in that of a manager that was removed.
func (c *Cluster) DataRaces() ([]string, error) {
	logs, err := filepath.Glob(filepath.Join(c.Dir, "*.log"))
	if err != nil {
		return nil, err
	}
	var races []string
	for _, path := range logs {
		log, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		for _, report := range raceReport.FindAll(log, -1) {
			races = append(races, filepath.Base(path)+": "+string(report))
		}
	}
	return races, nil
}
