// Counts, at every kind of site, what the profiler counts too.
struct probe_columns {
    probe_sum work_items, exits, blocks, instructions, branches[2], arrivals, barriers, atomics, values;
    probe_sum global_load_bytes, global_store_bytes, local_load_bytes, local_store_bytes;
    probe_min first;
    probe_max last, line;
};

void probe_entry(probe_site site)
{
    atom_inc(&site->columns->work_items);
    atom_min(&site->columns->first, get_global_id(0) + 1);
    atom_max(&site->columns->last, get_global_id(0));
}

void probe_exit(probe_site site) { atom_inc(&site->columns->exits); }
void probe_block(probe_site site) { atom_inc(&site->columns->blocks); }
void probe_branch(probe_site site, int taken) { atom_inc(&site->columns->branches[taken]); }
void probe_value(probe_site site, probe_class c, double result, double x, double y, double z) { atom_inc(&site->columns->values); }

void probe_instructions(probe_site site, probe_class c, uint count)
{
    atom_add(&site->columns->instructions, count);
    atom_max(&site->columns->line, site->line);
}

void probe_barrier(probe_site site)
{
    atom_inc(&site->columns->arrivals);
    atom_add(&site->columns->barriers, get_local_linear_id() == 0);
}

void probe_access(probe_site site, probe_address address, ulong size, probe_kind kind, probe_space space)
{
    if (kind == PROBE_ATOMIC)
        atom_inc(&site->columns->atomics);
    else if (space == PROBE_GLOBAL)
        atom_add(kind == PROBE_LOAD ? &site->columns->global_load_bytes : &site->columns->global_store_bytes, size);
    else if (space == PROBE_LOCAL)
        atom_add(kind == PROBE_LOAD ? &site->columns->local_load_bytes : &site->columns->local_store_bytes, size);
}
