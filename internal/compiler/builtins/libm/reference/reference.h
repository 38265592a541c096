#ifndef VITRO_REFERENCE_H
#define VITRO_REFERENCE_H

// A long double as (hi + lo) * 2^exponent.
typedef struct {
    double hi, lo;
    int exponent;
} reference_real;

// Returns the number of the named function, or -1.
int reference_find(const char *name);

// Applies a function to count triples of arguments.
void reference_apply(int function, const double *args, reference_real *results, long count);

#endif
