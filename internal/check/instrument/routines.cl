// The rare paths of a checked kernel. The types and constants are those of abi.go.
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

enum { OUTSIDE = 1, MISALIGNED, READ_ONLY, UNSET_ADDRESS, UNSET_BRANCH, UNSET_STORE, RACE, SAME_VALUE, DIVERGED, OUTSIDE_IMAGE, OUTSIDE_ARRAY };
enum { LEVELS = 3, MAX_HITS = 256, ITEM_SHIFT = 16 };
enum { IS_SAME = 1, IS_LOCAL = 2, MAY_RESET = 4 };

// A skipped load gives zero, so a search that runs off its array may never end.
#define MAX_AGAIN (1ul << 24)

typedef struct { ulong shift, bits, id_mask, time_step, time_mask; } Level;
typedef struct { ulong stamp, classes; } Release;
typedef struct { ulong key, order, count, again, kind, site, item, other, object, offset, bytes; } Hit;
typedef struct {
    ulong base;
    Level levels[LEVELS];
    ulong ids, unordered, site_mask;
    ulong releases, release_mask, knowledge[64];
    ulong table_length, claimed;
    Hit hits[MAX_HITS];
} Header;

// Occurrences with equal kinds, sites, details and objects are one hit.
static void record(global Header *h, ulong kind, ulong site, ulong detail, ulong item, ulong other,
                   ulong object, ulong offset, ulong bytes)
{
    ulong key = kind | site << 4 | detail << 28 | (object < 63 ? object : 63) << 52;
    uint first = key * 0x9e3779b97f4a7c15ul >> 56;
    for (uint i = 0; i < MAX_HITS; i++) {
        global Hit *hit = &h->hits[(first + i) % MAX_HITS];
        ulong found = hit->key ? hit->key : atom_cmpxchg(&hit->key, 0ul, key);
        if (found && found != key)
            continue;
        atom_add(&hit->count, 1ul);
        if (!found) {
            hit->kind = kind, hit->site = site, hit->item = item, hit->other = other;
            hit->object = object, hit->offset = offset, hit->bytes = bytes;
            mem_fence(CLK_GLOBAL_MEM_FENCE);
            atom_xchg(&hit->order, atom_add(&h->claimed, 1ul) + 1);
#ifdef PAUSE
            atomic_work_item_fence(0, memory_order_seq_cst, memory_scope_work_item);
#endif
        } else if (kind == OUTSIDE && hit->item == item && ++hit->again > MAX_AGAIN) {
            *(volatile global char *)(h->base & 1) = 0; // fails the launch
        }
        return;
    }
}

// Each byte of a value's shadow is zero or an origin.
static ulong origin_of(ulong shadow)
{
    while (shadow && !(shadow & 0xff))
        shadow >>= 8;
    return shadow & 0xff;
}

void bad_value(global Header *h, uint kind, uint site, ulong group, uint item, ulong shadow)
{
    ulong origin = origin_of(shadow);
    record(h, kind, site, origin, group << ITEM_SHIFT | item, origin, 0, 0, 0);
}

void bad_access(global Header *h, uint site, ulong group, uint item, uint object, ulong offset, ulong bytes,
                ulong size, uint align, ulong shadow)
{
    ulong origin = origin_of(shadow);
    uint kind = origin ? UNSET_ADDRESS : bytes > size || offset > size - bytes ? OUTSIDE : offset & (align - 1) ? MISALIGNED : READ_ONLY;
    record(h, kind, site, origin, group << ITEM_SHIFT | item, origin, object, offset, bytes);
}

void bad_subscript(global Header *h, uint site, ulong group, uint item, uint object, ulong index, ulong length)
{
    record(h, OUTSIDE_ARRAY, site, 0, group << ITEM_SHIFT | item, length, object, index, 0);
}

void bad_pixel(global Header *h, uint site, int x, int y, int z, ulong group, uint item)
{
    record(h, OUTSIDE_IMAGE, site, 0, group << ITEM_SHIFT | item, x, 0, y, z);
}

// Only the first barrier at which a group comes apart is reported, since the others follow from it.
// The cells hold that barrier, another at which work-items wait, and the arrivals at each.
void bad_barrier(global Header *h, uint first_site, uint barrier, uint barriers, ulong address, uint items,
                 ulong group, uint item)
{
    global uint *cells = (global uint *)address;
    if (!cells[0]) {
        cells[0] = barrier + 1;
        for (uint i = 0; i < barriers; i++)
            if (i != barrier && cells[2 + i] % items)
                cells[1] = first_site + i + 1;
    }
    if (cells[0] == barrier + 1)
        record(h, DIVERGED, first_site + barrier, cells[1], group << ITEM_SHIFT | item, cells[1], 0, 0, 0);
}

// Returns the entry for the group, sub-group or work-item of a stamp, and the bits of its ids and times.
static global Release *release_of(global Header *h, ulong stamp, uint is_local, int level, ulong *ids, ulong *times)
{
    ulong index = 0;
    *ids = *times = 0;
    for (int i = 0; i <= level; i++) {
        global Level *l = &h->levels[i];
        index = index << l->bits | (stamp & l->id_mask) >> l->shift;
        *ids |= l->id_mask;
        *times |= l->time_mask;
    }
    return (global Release *)h->releases + ((index & h->release_mask) * 2 + is_local) * LEVELS + level;
}

// Publishes what a work-item did before its latest fence in each space, and what barriers put before that.
void release(global Header *h, uint class, ulong known, ulong global_stamp, ulong local_stamp)
{
    if (known & ~h->knowledge[class])
        atom_or(&h->knowledge[class], known);
    for (uint is_local = 0; is_local < 2; is_local++) {
        ulong stamp = is_local ? local_stamp : global_stamp, ids, times;
        for (int level = 0; stamp && level < LEVELS; level++) {
            global Release *r = release_of(h, stamp, is_local, level, &ids, &times);
            ulong next = h->base | (stamp & (ids | times));
            r->classes |= 1ul << class;
            if ((next ^ r->stamp) & ids || next > r->stamp)
                r->stamp = next;
        }
    }
}

// Where an entry has been lost to another, or a time has stopped, the access is taken to be published.
static bool is_published(global Header *h, ulong stamp, uint is_local, ulong known)
{
    for (int level = 0; h->releases && level < LEVELS; level++) {
        ulong ids, times, own = h->levels[level].time_mask;
        global Release *r = release_of(h, stamp, is_local, level, &ids, &times);
        if (r->classes & known && ((r->stamp ^ stamp) & ids || (stamp & times) < (r->stamp & times) || (own && (r->stamp & own) == own)))
            return true;
    }
    return false;
}

// Judges two accesses that no barrier puts in order. The lowest bit of a stamp marks an atomic one.
void conflict(global Header *h, uint object, ulong offset, ulong mine, ulong other, ulong known, uint flags)
{
    if (mine & other & 1)
        return;
    ulong differs = mine ^ other;
    for (int i = 0; i < LEVELS - 1; i++) {
        global Level *l = &h->levels[i];
        if (differs & (l->id_mask | 1ul << (l->shift + l->bits)))
            break;
        if (l->time_mask && (mine & l->time_mask) == l->time_mask)
            return;
    }
    if (known && other & 1 && flags & MAY_RESET)
        return; // the last to count resets the counter
    if (known && h->releases) {
        // Of several readers a stamp names one. If that one is in order, the others may be too.
        ulong one = differs & ~(h->unordered ^ h->ids);
        if ((one & h->ids) <= (one & ~h->ids) || is_published(h, other, !!(flags & IS_LOCAL), known))
            return;
    }
    record(h, flags & IS_SAME ? SAME_VALUE : RACE, (mine & h->site_mask) >> 1, (other & h->site_mask) >> 1, mine, other, object, offset, 0);
}
