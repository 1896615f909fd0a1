package core

import "cmp"

// revisions lets a viewer be spared the changes that it does not show. None of it is stored.
type revisions struct {
	// absent stands for the tree under any id that is not in memory.
	absent int64
	// ended counts the changes to agents that have ended, and to which those are.
	ended int64
}

// Revision rises whenever Snapshot would draw differently.
func (m *Machine) Revision() int64 { return m.header.Revision }

// RevisionOf is the revision since which nothing that f selects has changed.
func (m *Machine) RevisionOf(f Filter) int64 {
	id := cmp.Or(f.Tree, f.Agent)
	if id == "" {
		return m.header.Revision
	}
	if a := m.agents[id]; a != nil {
		return a.treeRevision
	}
	return m.revisions.absent
}

// EndedRevision stays the same for as long as Filter.All adds the same to a snapshot.
func (m *Machine) EndedRevision() int64 { return m.revisions.ended }

// revise raises the revision for a change to the trees that hold these agents.
func (m *Machine) revise(ids ...string) {
	m.header.Revision++
	for _, id := range ids {
		for ; id != ""; id = m.parentOf(id) {
			if a := m.agents[id]; a != nil {
				a.treeRevision = m.header.Revision
			} else {
				m.revisions.absent = m.header.Revision
			}
		}
	}
}

// evict takes an ended agent out of memory. The caller takes it out of m.ended.
func (m *Machine) evict(a *Agent) {
	delete(m.agents, a.ID)
	m.revisions.ended++
	m.revise(a.ID, a.Parent)
}
