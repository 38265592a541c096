package core

// Borrow keeps m from being freed until giveBack is called, for a tool that reads memory which no
// command names. It fails if m is gone already.
func (m *Memory) Borrow() (giveBack func(), ok bool) { return m.drop, m.hold() }
