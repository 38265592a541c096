// Finds where NaNs come from. The first record is the first NaN of the run, with the operands that made it.
//
//     vitro run --probe examples/probes/first-nan.cl ./program

struct probe_columns {
    probe_sum made;   // from operands that were all numbers
    probe_sum loaded; // from memory or an argument
};

struct probe_record {
    probe_class by;
    double x, y, z;
};

void probe_value(probe_site site, probe_class class_, double result, double x, double y, double z)
{
    if (!isnan(result) || isnan(x) || isnan(y) || isnan(z))
        return;
    probe_rarely(); // keeps the rest out of the vector code, which then builds much faster
    ulong earlier = class_ == PROBE_MEMORY ? atom_inc(&site->columns->loaded) : atom_inc(&site->columns->made);
    if (earlier > 0) // one record for each site and launch is enough
        return;
    global struct probe_record *record = probe_new_record(site);
    if (record)
        *record = (struct probe_record){class_, x, y, z};
}
