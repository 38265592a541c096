// Package guest has no code. Its tests run real programs, and check that Vitro does them no harm:
// to their signals, forks, exits, threads and memory. With -long they run at full length.
package guest
