//go:build race

package model

// The race detector makes SQLite some twenty times slower, so `make test` runs the model without it too.
const defaultChecks = "2"
