// Logs each access to a buffer, and sums up the traffic of each line.
//
//     vitro run --probe examples/probes/address-trace.cl --launch-count 1 --json trace.json ./program

struct probe_columns {
    probe_sum accesses, bytes;
    probe_max widest;
};

struct probe_record {
    probe_kind kind;
    probe_address address;
    ulong size;
};

void probe_access(probe_site site, probe_address address, ulong size, probe_kind kind, probe_space space)
{
    if (space != PROBE_GLOBAL && space != PROBE_CONSTANT)
        return;
    atom_inc(&site->columns->accesses);
    atom_add(&site->columns->bytes, size);
    atom_max(&site->columns->widest, size);

    global struct probe_record *record = probe_new_record(site);
    if (record) {
        record->kind = kind;
        record->address = address;
        record->size = size;
    }
}
