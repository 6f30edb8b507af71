package smt

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// Verdict is the answer to a claim.
type Verdict uint8

// The three answers.
const (
	Unknown Verdict = iota
	Proved
	Refuted
)

func (v Verdict) String() string { return [...]string{"unknown", "proved", "refuted"}[v] }

// Answer holds, for a refuted claim, the counterexample's value of each watched term.
type Answer struct {
	Verdict Verdict
	Values  []Value
}

const (
	// stepLimit is Z3's budget for one query. It counts steps, so every machine gives the same answer.
	// It must run out well before the backstop does. The hardest fold in the tests takes about a seventh.
	stepLimit = 500_000
	// defaultTimeout is the backstop for a solver that hangs.
	defaultTimeout = 5 * time.Second
	// maxFailures is how often a solver may die, hang or garble before it is left alone.
	maxFailures = 2
	// Logic is the SMT-LIB logic of every query.
	Logic = "QF_UFLRA"
)

// ErrNoZ3 says how to install the solver.
var ErrNoZ3 = errors.New("the Z3 solver was not found: run `pip install z3-solver`, or set MAGICPUSH_Z3 to a z3 program")

// Solver is a Z3 child process that starts on first need. The zero Solver is ready for use,
// by one goroutine at a time.
type Solver struct {
	// Path is the z3 program. When empty it is looked for by Find.
	Path string
	// Timeout replaces the wall-clock backstop.
	Timeout time.Duration
	// Observe, if set, receives each claim as a complete SMT-LIB script that is unsat when proved.
	Observe func(title, script string, verdict Verdict)
	// Cancel, once closed, leaves every new claim unanswered, so that the search soon ends.
	Cancel <-chan struct{}

	child    *process
	cache    map[string]Answer
	failures int
	failure  error
	missing  error
}

// Find returns the z3 program: MAGICPUSH_Z3, then beside our executable, then on PATH.
func Find() (string, error) {
	candidates := []string{"z3"}
	if chosen := os.Getenv("MAGICPUSH_Z3"); chosen != "" {
		candidates = []string{chosen}
	} else if self, err := os.Executable(); err == nil {
		candidates = []string{filepath.Join(filepath.Dir(self), "z3"), "z3"}
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", ErrNoZ3
}

// Err is ErrNoZ3 once a claim went unanswered because there is no solver, and context.Canceled after Cancel.
func (s *Solver) Err() error {
	select {
	case <-s.Cancel:
		return context.Canceled
	default:
		return s.missing
	}
}

// Failure is the last reason why a solver that was found gave no answer.
func (s *Solver) Failure() error { return s.failure }

// Prove decides whether claim holds for all values of its symbols.
func (s *Solver) Prove(title string, claim *Term, watch ...*Term) Answer {
	commands, words := refutation(claim, watch)
	answer, known := s.cache[commands]
	if !known {
		failures := s.failures
		answer = s.ask(commands, words)
		if s.cache == nil || len(s.cache) > 10_000 {
			s.cache = map[string]Answer{}
		}
		if s.failures == failures && s.Err() == nil { // another time, the claim may get its answer
			s.cache[commands] = answer
		}
	}
	if s.Observe != nil {
		s.Observe(title, "(set-logic "+Logic+")\n"+commands+"(check-sat)\n", answer.Verdict)
	}
	return answer
}

func (s *Solver) ask(commands string, watch []string) Answer {
	if s.Err() != nil || s.failures >= maxFailures {
		return Answer{}
	}
	if s.Path == "" {
		if s.Path, s.missing = Find(); s.missing != nil {
			return Answer{}
		}
	}
	answer, err := s.exchange(commands, watch)
	if err != nil {
		s.failures++
		s.failure = fmt.Errorf("%s %w", s.Path, err)
		s.Close()
		return Answer{}
	}
	return answer
}

func (s *Solver) exchange(commands string, watch []string) (Answer, error) {
	if s.child == nil {
		if err := s.start(); err != nil {
			return Answer{}, err
		}
	}
	// On Z3 4.8.12 a spent limit makes the next push fail, so it is set for check-sat alone.
	reply, err := s.child.send(fmt.Sprintf("(push 1)\n%s(set-option :rlimit %d)\n(check-sat)\n(set-option :rlimit 0)\n", commands, stepLimit))
	if err != nil {
		return Answer{}, err
	}
	var answer Answer
	switch reply {
	case "unsat":
		answer.Verdict = Proved
	case "sat":
		answer.Verdict = Refuted
		if answer.Values, err = s.values(watch); err != nil {
			return Answer{}, err
		}
	case "unknown":
	default:
		return Answer{}, fmt.Errorf("answered %.60q", reply)
	}
	s.child.pending = "(pop 1)\n"
	return answer, nil
}

func (s *Solver) values(watch []string) ([]Value, error) {
	if len(watch) == 0 {
		return nil, nil
	}
	reply, err := s.child.send("(get-value (" + strings.Join(watch, " ") + "))\n")
	if err != nil {
		return nil, err
	}
	values, ok := parseValues(reply, len(watch))
	if !ok {
		return nil, fmt.Errorf("answered %.60q", reply)
	}
	return values, nil
}

// start trusts a program only if it tells a satisfiable formula from an unsatisfiable one.
func (s *Solver) start() error {
	timeout := s.Timeout
	if timeout == 0 {
		timeout = defaultTimeout
	}
	child, err := startProcess(s.Path, timeout)
	if err != nil {
		return err
	}
	s.child = child
	reply, err := child.send("(set-option :produce-models true)\n(set-logic " + Logic + ")\n(push 1)\n(check-sat)\n(assert false)\n(check-sat)\n(pop 1)\n")
	if err == nil && reply != "sat unsat" {
		err = fmt.Errorf("answered %.60q", reply)
	}
	return err
}

// Close ends the child process, if there is one. A later claim starts another.
func (s *Solver) Close() {
	if s.child != nil {
		s.child.kill()
		s.child = nil
	}
}
