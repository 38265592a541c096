package ze

// TracerExpDesc is zet_tracer_exp_desc_t.
type TracerExpDesc struct {
	Base
	PUserData uintptr
}
