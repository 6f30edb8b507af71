package postgres

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"magicpush/frontend/catalog"
	"magicpush/frontend/python"
	"magicpush/frontend/words"
)

const (
	timeout = time.Minute
	// oldestServer is the first release that looks a value up in an array by hash.
	oldestServer = 14
)

// Client describes the queries of one script.
type Client struct {
	// Python computes the settings. Empty means python3, or else python, on PATH.
	Python string
	Script *python.Document

	opened map[catalog.Opener]connection
}

type connection struct {
	*pgconn.PgConn
	err error
}

// Close ends the client's connections.
func (c *Client) Close() {
	for _, conn := range c.opened {
		if conn.err == nil {
			_ = conn.Close(context.Background())
		}
	}
}

// Describe returns what a reader's query would load.
func (c *Client) Describe(source catalog.Source) (*catalog.Table, error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	conn, tried := c.opened[source.Opener]
	if !tried {
		conn.PgConn, conn.err = c.open(ctx, source.Opener)
		if c.opened == nil {
			c.opened = map[catalog.Opener]connection{}
		}
		c.opened[source.Opener] = conn
	}
	if conn.err != nil {
		return nil, conn.err
	}
	if err := conn.Exec(ctx, "BEGIN READ ONLY").Close(); err != nil {
		return nil, withoutSettings(err)
	}
	defer func() { _ = conn.Exec(ctx, "ROLLBACK").Close() }()
	table, err := conn.describe(ctx, source)
	if err != nil {
		return nil, withoutSettings(err)
	}
	return table, nil
}

func (c *Client) open(ctx context.Context, opener catalog.Opener) (*pgconn.PgConn, error) {
	found, err := c.settingsOf(ctx, opener)
	if err != nil {
		return nil, err
	}
	config, err := found.config()
	if err != nil {
		return nil, err
	}
	conn, err := pgconn.ConnectConfig(ctx, config)
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return nil, fmt.Errorf("the server refuses the connection, with SQLSTATE %s", refusal.Code)
	} else if err != nil {
		return nil, errors.New("the server cannot be reached")
	}
	return conn, nil
}

// withoutSettings keeps the server's own words. Other errors may name the host or the user.
func withoutSettings(err error) error {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return errors.New("PostgreSQL cannot plan the query: " + refusal.Message)
	}
	return errors.New("the connection broke")
}

var (
	driverParameter = regexp.MustCompile(`%%|%(\([^)]*\))?[sbt]`)
	textParameter   = regexp.MustCompile(`\\:|[:\w]:+\w*|:\w+:?`)
	plannedStep     = regexp.MustCompile(`"Node Type": "([^"]*)"`)
	plainSteps      = words.Of("SeqScan IndexScan IndexOnlyScan BitmapHeapScan BitmapIndexScan BitmapAnd BitmapOr Append " +
		"MergeAppend Gather GatherMerge Sort IncrementalSort Hash HashJoin MergeJoin NestedLoop Materialize Memoize")
)

// withNulls puts NULL in place of each parameter.
func withNulls(source catalog.Source) string {
	if source.Options[catalog.TextOption] == true {
		return textParameter.ReplaceAllStringFunc(source.Query, func(found string) string {
			if found[0] == ':' && found[1] != ':' && !strings.HasSuffix(found, ":") {
				return "NULL"
			}
			return strings.TrimPrefix(found, `\`)
		})
	}
	if source.Options[catalog.ParametersOption] != true {
		return source.Query
	}
	return driverParameter.ReplaceAllStringFunc(source.Query, func(found string) string {
		return map[bool]string{true: "%", false: "NULL"}[found == "%%"]
	})
}

func (c connection) describe(ctx context.Context, source catalog.Source) (*catalog.Table, error) {
	query, ofTable := withNulls(source), source.Options[catalog.TableOption] == true
	prepared, err := c.Prepare(ctx, "", "SELECT * FROM (\n"+query+"\n) AS loaded", nil)
	if err != nil {
		return nil, err
	}
	table := &catalog.Table{}
	for _, field := range prepared.Fields {
		typeName, err := c.typeName(ctx, field, ofTable)
		if err != nil {
			return nil, err
		}
		if field.TableOID == 0 && query != source.Query {
			typeName = "" // a parameter may decide it
		}
		table.Columns = append(table.Columns, catalog.PostgresColumn(field.Name, typeName, ofTable))
	}
	plan := c.ExecParams(ctx, "EXPLAIN (FORMAT JSON) "+query, nil, nil, nil, nil).Read()
	if plan.Err != nil {
		return nil, plan.Err
	}
	// A null parameter can spare the planner whole steps.
	table.Plain = query == source.Query && len(plan.Rows) == 1
	for _, row := range plan.Rows {
		for _, step := range plannedStep.FindAllSubmatch(row[0], -1) {
			table.Plain = table.Plain && plainSteps[strings.ReplaceAll(string(step[1]), " ", "")]
		}
	}
	major, _ := strconv.Atoi(leadingDigits.FindString(c.ParameterStatus("server_version")))
	if table.Irregular = catalog.PostgresIrregularity(table.Columns); major < oldestServer {
		table.Irregular = fmt.Sprintf("the server is older than PostgreSQL %d", oldestServer)
	}
	if c.ParameterStatus("server_encoding") != "UTF8" {
		table.Unfilterable = "the database does not hold its text in UTF-8"
	}
	digits := c.ExecParams(ctx, "SELECT current_setting('extra_float_digits')::int < 1", nil, nil, nil, nil).Read()
	if digits.Err == nil && string(digits.Rows[0][0]) == "t" &&
		slices.ContainsFunc(table.Columns, func(column catalog.Column) bool { return column.Type == "float8" }) {
		table.Unfilterable = "the server rounds the floats that it sends, since extra_float_digits is under 1"
	}
	return table, digits.Err
}

var leadingDigits = regexp.MustCompile(`^\d+`)

// A result has the base type of a domain, while SQLAlchemy's reflection has the domain itself.
const typeQuery = `
SELECT CASE WHEN $4 AND (SELECT atttypid FROM pg_catalog.pg_attribute WHERE attrelid = $2 AND attnum = $3) <> oid
            THEN 'domain'
            WHEN typtype = 'e' THEN 'enum'
            WHEN typnamespace <> 'pg_catalog'::regnamespace THEN 'other'
            WHEN typcategory = 'A' THEN 'array'
            ELSE typname::text END
FROM pg_catalog.pg_type WHERE oid = $1`

// maxPrecision keeps every value of a numeric column within the range of a float.
const maxPrecision = 100

func (c connection) typeName(ctx context.Context, field pgconn.FieldDescription, ofTable bool) (string, error) {
	var values [][]byte
	for _, value := range []any{field.DataTypeOID, field.TableOID, int16(field.TableAttributeNumber), ofTable} {
		values = append(values, fmt.Append(nil, value))
	}
	result := c.ExecParams(ctx, typeQuery, values, nil, nil, nil).Read()
	if result.Err != nil || len(result.Rows) != 1 {
		return "", result.Err
	}
	name := string(result.Rows[0][0])
	precision, scale := (field.TypeModifier-4)>>16, (field.TypeModifier-4)&0xffff
	if name == "numeric" && field.TypeModifier > 0 && precision <= maxPrecision && scale <= maxPrecision {
		name = "numeric(p)"
	}
	return name, nil
}
