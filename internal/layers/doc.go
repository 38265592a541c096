// Package layers has no code. Its test holds the table of which part of Vitro may import which.
package layers
