/* What every probe is compiled with. docs/probes.md explains it. */

/* The types of the members of struct probe_columns, which say how sites and launches add up. */
typedef ulong probe_sum, probe_min, probe_max;

/* In struct probe_record, this is shown as an offset into a kernel's argument where it is one. */
typedef ulong probe_address;

struct probe_columns;
struct probe_record;

/* A place in a kernel. Package probe declares the same layout. */
typedef const private struct probe_site {
    global struct probe_columns *columns; /* the site's own, in this launch */
    uint number;                          /* unique in its kernel */
    uint line;

    /* For probe_new_record. */
    global struct probe_record *records_;
    global ulong *log_; /* how many records were asked for, and how many have room */
    ulong record_words_;
} *probe_site;

typedef enum {
    PROBE_INTEGER, /* arithmetic and logic, addresses included */
    PROBE_FLOAT,
    PROBE_COMPARE, /* comparisons and selections */
    PROBE_CONVERT, /* conversions, and moves within vectors */
    PROBE_MEMORY,
    PROBE_SYNC, /* atomics, fences, barriers and sub-group operations */
    PROBE_CONTROL,
    PROBE_BUILTIN, /* library functions, and queries such as get_global_id */
} probe_class;

typedef enum { PROBE_LOAD, PROBE_STORE, PROBE_ATOMIC } probe_kind;
typedef enum { PROBE_PRIVATE, PROBE_GLOBAL, PROBE_CONSTANT, PROBE_LOCAL } probe_space;

/* A probe defines any of these. */
void probe_entry(probe_site site);
void probe_exit(probe_site site);
void probe_block(probe_site site);
void probe_instructions(probe_site site, probe_class class_, uint count);
void probe_access(probe_site site, probe_address address, ulong size, probe_kind kind, probe_space space);
void probe_value(probe_site site, probe_class class_, double result, double x, double y, double z);
void probe_branch(probe_site site, int taken);
void probe_barrier(probe_site site);

/* Says that what follows, to the end of the hook, seldom runs. */
void probe_rarely(void) {}

/* Returns a new record of zeros for this site and work-item, or null once the log is full. */
static inline __attribute__((unused)) global struct probe_record *probe_new_record(probe_site site)
{
    ulong n = atom_inc(&site->log_[0]);
    if (n >= site->log_[1])
        return 0;
    probe_rarely();
    global ulong *words = (global ulong *)site->records_ + n * site->record_words_;
    words[0] = site->number;
    words[1] = get_global_id(0);
    words[2] = get_global_id(1);
    words[3] = get_global_id(2);
    for (ulong i = 4; i < site->record_words_; i++)
        words[i] = 0;
    return (global struct probe_record *)(words + 4);
}
