package localcluster

import (
	"os/exec"
	"strconv"
	"syscall"
)

// spawn starts cmd, and gives its end on a channel. macOS cannot tie a child to its parent's life,
// so unless detached it stays in this process group, where an interrupt reaches it.
func spawn(cmd *exec.Cmd, detach bool) (<-chan error, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: detach}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	return exited, nil
}

func commandLine(pid int) string {
	line, _ := exec.Command("ps", "-ww", "-o", "args=", "-p", strconv.Itoa(pid)).Output()
	return string(line)
}

func ended(pid int) bool { return syscall.Kill(pid, 0) != nil }

// PeakResident is 0: macOS does not tell it of a running process.
func (p *Process) PeakResident() float64 { return 0 }
