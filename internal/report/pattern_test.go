package report

import "testing"

func TestFileNames(t *testing.T) {
	type env = map[string]string
	for _, c := range []struct {
		pattern Pattern
		env     env
		want    string
	}{
		{"p.json", nil, "p.json"},
		{"p-%p-%r-%%p-%x%", nil, "p-77-0-%p-%x%"},
		{"p%r.json", env{"PMI_RANK": "3", "SLURM_PROCID": "1"}, "p3.json"},
		{"p.json", env{"OMPI_COMM_WORLD_RANK": "0"}, "p.rank0.json"},
		{"out.d/p%p", env{"PMIX_RANK": "2"}, "out.d/p77.rank2"},
		{"%%r.json", env{"PMIX_RANK": "2"}, "%r.rank2.json"},
		{"/dev/null", env{"PMIX_RANK": "2"}, "/dev/null"},
		{"p.json", env{"SLURM_PROCID": "0"}, "p.json"},
		{"p.json", env{"SLURM_PROCID": "0", "SLURM_STEP_ID": "0"}, "p.rank0.json"},
		{"p%r.json", env{"PMI_RANK": "../x"}, "p0.json"},
	} {
		self := CurrentProcess(func(name string) string { return c.env[name] })
		self.PID = 77
		if got := c.pattern.ApartFromOtherRanks(self).For(self); got != c.want {
			t.Errorf("%s with %v is %s, want %s", c.pattern, c.env, got, c.want)
		}
	}
}
