//go:build !darwin

package portable

import (
	"slices"

	"github.com/shirou/gopsutil/v4/process"
)

func zombie(p *process.Process) bool {
	status, _ := p.Status() // Windows has neither this nor zombies
	return slices.Contains(status, process.Zombie)
}
