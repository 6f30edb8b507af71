// Package sqlfuzz compares what seeded random queries give with what a real PostgreSQL gives. It has only tests.
//
//	go test ./internal/sqlfuzz -v -queries 10000 -seed 1
package sqlfuzz
