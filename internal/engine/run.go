package engine

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Mode is a way to run a program.
type Mode string

// The modes.
const (
	Central     Mode = "central"
	Distributed Mode = "distributed"
	Batch       Mode = "batch"
	// Auto stands for the one that Choose picks.
	Auto Mode = "auto"
)

// Modes lists them all.
var Modes = []string{string(Central), string(Distributed), string(Batch), string(Auto)}

// Request is one run. An empty field takes its default.
type Request struct {
	Mode Mode
	// Path is the script or plan that the program stands for.
	Path   string
	Python string
	// Args are the script's own.
	Args                              []string
	Scheduler, Workdir, PartitionSize string
	Workers                           int
	Quiet                             bool
	Stdin                             io.Reader
	Stdout, Stderr                    io.Writer
}

var byteSize = regexp.MustCompile(`(?i)^[1-9][0-9]* ?([kmg]i?)?b?$`)

// Validate rejects a choice that would silently have no effect.
func (r *Request) Validate() error {
	switch {
	case !slices.Contains(Modes, string(r.Mode)):
		return fmt.Errorf("--mode takes %s, not %q", strings.Join(Modes, ", "), r.Mode)
	case r.Mode == Central && (r.Scheduler != "" || r.Workers != 0 || r.PartitionSize != ""):
		return errors.New("--scheduler, --workers and --partition-size need --mode distributed or batch")
	case r.Mode != Batch && r.Mode != Auto && r.Workdir != "":
		return errors.New("--workdir needs --mode batch")
	case r.Scheduler != "" && r.Workers != 0:
		return errors.New("--workers sizes a local cluster, and --scheduler joins one that runs already")
	case r.Workers < 0:
		return errors.New("--workers takes a positive number")
	case r.PartitionSize != "" && !byteSize.MatchString(r.PartitionSize):
		return fmt.Errorf("--partition-size takes a size such as 64MB, not %q", r.PartitionSize)
	}
	return nil
}

// StageFolder is where a batch run keeps its stages. Each script has its own, so that they can share a workdir.
func (r *Request) StageFolder() string {
	absolute, _ := filepath.Abs(r.Path)
	digest := sha256.Sum256([]byte(absolute))
	return filepath.Join(cmp.Or(r.Workdir, ".magicpush"), fmt.Sprintf("%s-%x", filepath.Base(r.Path), digest[:4]))
}

//go:embed launcher.py
var launcher string

// Run runs a program from the current folder, and returns its exit status.
func Run(program *Program, request Request) (status int, err error) {
	python, err := exec.LookPath(cmp.Or(request.Python, "python3"))
	if err != nil && request.Python == "" {
		python, err = exec.LookPath("python")
	}
	if err != nil {
		return 0, fmt.Errorf("cannot find Python: %w", err)
	}
	defer func() {
		// While the journal is there, the next run resumes this one. Python takes too long to end to remove it.
		if request.Mode == Batch && status == 0 && err == nil {
			err = os.RemoveAll(filepath.Join(request.StageFolder(), "journal"))
		}
	}()
	folder, err := os.MkdirTemp("", "magicpush-run-")
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	launch, err := json.Marshal(struct {
		*Program
		Mode  Mode
		Flags []string
	}{program, request.Mode, request.flags()})
	file := filepath.Join(folder, "launch.json")
	if err = cmp.Or(err, os.WriteFile(file, launch, 0o600)); err != nil {
		return 0, err
	}
	command := exec.Command(python, append([]string{"-c", launcher, file, request.Path}, request.Args...)...)
	if request.Mode == Batch {
		command.Env = append(thriftyAllocators(), os.Environ()...)
	}
	command.Stdin, command.Stdout, command.Stderr = request.Stdin, request.Stdout, request.Stderr
	return supervise(command, request.Mode != Central)
}

// thriftyAllocators are defaults under which freed memory goes back to the system. ulimit counts reserved memory too.
func thriftyAllocators() []string {
	if processLimit() < math.MaxInt64 {
		return []string{"ARROW_DEFAULT_MEMORY_POOL=system", "MALLOC_ARENA_MAX=1"}
	}
	return []string{"ARROW_DEFAULT_MEMORY_POOL=system"}
}

// flags are the command line of the runtime for Dask.
func (r Request) flags() []string {
	if r.Mode == Batch && r.Scheduler == "" {
		var partition int64
		r.Workers, partition = ThisMachine().Fit(r.Workers)
		r.PartitionSize = cmp.Or(r.PartitionSize, strconv.FormatInt(partition, 10))
	}
	workdir, _ := filepath.Abs(r.StageFolder()) // the script may change its folder
	args := []string{"--mode=" + string(r.Mode), "--name=" + r.Path, "--workdir=" + workdir, "--keep-journal"}
	if r.Scheduler != "" {
		args = append(args, "--scheduler="+r.Scheduler)
	}
	if r.PartitionSize != "" {
		args = append(args, "--partition-size="+r.PartitionSize)
	}
	if r.Workers > 0 {
		args = append(args, "--workers="+strconv.Itoa(r.Workers))
	}
	if r.Quiet {
		args = append(args, "--quiet")
	}
	return args
}

// grace is the time that a Dask program has to clean up. Python handles no signal during a long call into C.
const grace = 3 * time.Second

// supervise passes an interrupt on, and waits until the program has cleaned up or, if it is hurried, for grace.
func supervise(command *exec.Cmd, hurried bool) (status int, err error) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(signals)
	defer tieToParent(command)()
	if err := command.Start(); err != nil {
		return 0, fmt.Errorf("cannot start Python: %w", err)
	}
	ended := make(chan error, 1)
	go func() { ended <- command.Wait() }()
	var received os.Signal
	var overdue <-chan time.Time
	for {
		select {
		case received = <-signals:
			_ = command.Process.Signal(received) // it may have ended already
			if hurried && overdue == nil {
				overdue = time.After(grace)
			}
		case <-overdue:
			_ = command.Process.Kill()
		case err := <-ended:
			return statusOf(err, received)
		}
	}
}

// statusOf gives the exit status for the result of Wait. received is the signal that magicpush got, or nil.
func statusOf(err error, received os.Signal) (int, error) {
	failed, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case !exited:
		return 0, err
	case failed.ExitCode() >= 0:
		return failed.ExitCode(), nil
	case received != nil:
		return 128 + int(received.(syscall.Signal)), nil
	case failed.Sys().(syscall.WaitStatus).Signal() == syscall.SIGKILL:
		return 0, errors.New("the program was killed, as the system does when memory runs out")
	}
	return 0, fmt.Errorf("the program was stopped (%v)", failed)
}
