// Counts the instructions that each line runs, by class, once for each work-item.
//
//     vitro run --probe examples/probes/opcode-mix.cl ./program

struct probe_columns {
    probe_sum integer, floating, compare, convert, memory, sync, control, builtin;
};

void probe_instructions(probe_site site, probe_class class_, uint count)
{
    // The columns are in the order of probe_class. Class and count are constants at each site.
    atom_add((global ulong *)site->columns + class_, count);
}
