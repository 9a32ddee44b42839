//go:build race

package model

// The race detector makes the model about three times slower, so `make test` runs the model without it too.
const defaultChecks = "2"
