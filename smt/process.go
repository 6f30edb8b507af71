package smt

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

const maxReply = 1 << 22

// process is a running `z3 -in`.
type process struct {
	command *exec.Cmd
	input   io.WriteCloser
	output  *bufio.Scanner
	timeout time.Duration
	sent    int
	// pending goes out with the next request, which saves a round trip.
	pending string
}

func startProcess(path string, timeout time.Duration) (*process, error) {
	command := exec.Command(path, "-in")
	isolate(command)
	input, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, fmt.Errorf("did not start: %w", err)
	}
	lines := bufio.NewScanner(output)
	lines.Buffer(nil, maxReply)
	return &process{command: command, input: input, output: lines, timeout: timeout}, nil
}

// send returns the reply to commands, its lines joined by spaces. A numbered echo marks the
// end, so a stray line can never pass for the answer to a later query.
func (p *process) send(commands string) (string, error) {
	p.sent++
	marker := "end" + strconv.Itoa(p.sent)
	request := p.pending + commands + `(echo "` + marker + "\")\n"
	p.pending = ""
	backstop := time.AfterFunc(p.timeout, func() { terminate(p.command) })
	defer backstop.Stop()
	if _, err := io.WriteString(p.input, request); err != nil {
		return "", errStopped
	}
	var reply strings.Builder
	for p.output.Scan() && reply.Len() < maxReply {
		line := strings.TrimSpace(p.output.Text())
		if strings.Trim(line, `"`) == marker {
			return strings.TrimSpace(reply.String()), nil
		}
		reply.WriteString(line + " ")
	}
	return "", errStopped
}

var errStopped = errors.New("stopped or hung without an answer")

func (p *process) kill() {
	terminate(p.command)
	_ = p.command.Wait() // it reports the kill
}
