// Package postgres asks a PostgreSQL server for the columns of a script's queries.
//
// It connects as the script would, in a read-only transaction, and has the server plan each query but never run it.
// No error and no result holds a credential.
package postgres

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"magicpush/frontend/catalog"
	"magicpush/frontend/words"
)

//go:embed settings.py
var settingsProgram string

// settings are the arguments that a script gives to libpq.
type settings struct {
	DSN                   string
	Keywords, Environment map[string]string
	Error                 string
}

// settingsOf runs the statements that a connection depends on, from the working directory.
func (c *Client) settingsOf(ctx context.Context, opener catalog.Opener) (found settings, err error) {
	python, err := exec.LookPath(cmp.Or(c.Python, "python3"))
	if err != nil && c.Python == "" {
		python, err = exec.LookPath("python")
	}
	if err != nil {
		return found, fmt.Errorf("cannot find Python: %w", err)
	}
	script, _ := filepath.Abs(c.Script.Name) // loading the script has needed these too
	file, _ := filepath.Abs(opener.File)
	request, err := json.Marshal(map[string]any{
		"script": script, "script_text": c.Script.Text, "file": file, "text": opener.Text,
		"start": opener.Start, "end": opener.End,
	})
	if err != nil {
		return found, err
	}
	// The working directory leaves the path, so that no file there passes for a module of Python's own.
	program := "import sys; sys.path = [p for p in sys.path if p]\n" + settingsProgram
	command := exec.CommandContext(ctx, python, "-B", "-c", program)
	command.Stdin = bytes.NewReader(request)
	answer, err := command.Output()
	if err != nil || json.Unmarshal(answer, &found) != nil {
		return found, errors.New("its settings need Python 3.10 or later, and must take under a minute")
	}
	if found.Error != "" {
		return found, errors.New(found.Error)
	}
	return found, nil
}

// passedKeywords decide which server, database and tables a connection reaches.
var passedKeywords = words.Of(`host port dbname user password passfile service options sslmode sslcert sslkey
	sslrootcert sslpassword target_session_attrs`)

// config gives the script's keywords to pgconn, which also reads the password and service files.
func (s settings) config() (*pgconn.Config, error) {
	keywords := map[string]string{}
	// The script may have set these, and its own arguments come first.
	for name, value := range s.Environment {
		keyword := strings.Replace(strings.ToLower(strings.TrimPrefix(name, "PG")), "database", "dbname", 1)
		if s.Keywords["service"] == "" && value != os.Getenv(name) {
			keywords[keyword] = value
		}
	}
	dsn := s.DSN
	if strings.HasPrefix(dsn, "postgres://") || strings.HasPrefix(dsn, "postgresql://") {
		address, err := url.Parse(dsn)
		if err != nil {
			return nil, errInvalid
		}
		password, _ := address.User.Password()
		parts := map[string]string{
			"host": address.Hostname(), "port": address.Port(), "user": address.User.Username(), "password": password,
			"dbname": strings.TrimPrefix(address.Path, "/"),
		}
		maps.DeleteFunc(parts, func(_, value string) bool { return value == "" })
		maps.Copy(keywords, parts)
		for keyword, values := range address.Query() {
			keywords[keyword] = values[len(values)-1]
		}
	} else {
		if strings.TrimSpace(dsnPair.ReplaceAllString(dsn, "")) != "" {
			return nil, errInvalid
		}
		for _, pair := range dsnPair.FindAllStringSubmatch(dsn, -1) {
			keywords[pair[1]] = dsnEscape.ReplaceAllString(pair[2]+pair[3], "$1")
		}
	}
	maps.Copy(keywords, s.Keywords)
	keywords["host"] = cmp.Or(keywords["hostaddr"], keywords["host"])
	var pairs []string
	for _, keyword := range slices.Sorted(maps.Keys(keywords)) {
		if value := keywords[keyword]; passedKeywords[keyword] && value != "" {
			pairs = append(pairs, keyword+"='"+strings.NewReplacer(`\`, `\\`, "'", `\'`).Replace(value)+"'")
		}
	}
	config, err := pgconn.ParseConfig(strings.Join(pairs, " "))
	if err != nil {
		return nil, errInvalid
	}
	config.RuntimeParams["application_name"] = "magicpush"
	return config, nil
}

var (
	errInvalid = errors.New("its settings are not valid")
	dsnPair    = regexp.MustCompile(`(\w+)\s*=\s*(?:'((?:[^'\\]|\\.)*)'|((?:[^\s\\]|\\.)*))`)
	dsnEscape  = regexp.MustCompile(`\\(.)`)
)
