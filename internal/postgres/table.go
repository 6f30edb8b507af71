package postgres

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"magicpush/frontend/catalog"
)

// A domain goes by its base type. An interval, which may have months, gets a name that a query does not know.
const columnsQuery = `
SELECT attname, attnotnull, greatest(reltuples, 0)::int8,
       CASE WHEN base.typtype = 'e' THEN 'enum ' || base.typname
            WHEN base.typname = 'name' THEN 'text'
            WHEN base.typname = 'timestamptz' THEN 'timestamp'
            WHEN base.typname = 'interval' THEN 'pg_catalog.interval'
            WHEN base.typname = 'numeric' THEN format_type(base.oid, greatest(atttypmod, own.typtypmod))
            WHEN base.typnamespace = 'pg_catalog'::regnamespace THEN base.typname::text
            ELSE base.typnamespace::regnamespace || '.' || base.typname END
FROM pg_catalog.pg_attribute JOIN pg_catalog.pg_class ON pg_class.oid = attrelid
JOIN pg_catalog.pg_type own ON own.oid = atttypid
JOIN pg_catalog.pg_type base ON base.oid = coalesce(nullif(own.typbasetype, 0), own.oid)
WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum`

var driverName = regexp.MustCompile(`^(postgres\w*)\+\w+:`)

// DescribeTable lists the columns of a table, and guesses its rows. An environment variable holds the server's URL,
// of which no error shows any part.
func DescribeTable(variable string, table []string) (columns []catalog.DeclaredColumn, rows int64, err error) {
	if os.Getenv(variable) == "" {
		return nil, 0, fmt.Errorf("the environment variable %s is not set", variable)
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	conn, err := pgconn.Connect(ctx, driverName.ReplaceAllString(os.Getenv(variable), "$1:"))
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return nil, 0, fmt.Errorf("the server refuses the connection, with SQLSTATE %s", refusal.Code)
	} else if err != nil {
		return nil, 0, fmt.Errorf("cannot connect to the server that %s names", variable)
	}
	defer func() { _ = conn.Close(ctx) }()
	var quoted []string
	for _, name := range table {
		quoted = append(quoted, `"`+strings.ReplaceAll(name, `"`, `""`)+`"`)
	}
	result := conn.ExecParams(ctx, columnsQuery, [][]byte{[]byte(strings.Join(quoted, "."))}, nil, nil, nil).Read()
	if result.Err != nil {
		return nil, 0, withoutSettings(result.Err)
	}
	for _, row := range result.Rows {
		columns = append(columns, catalog.DeclaredColumn{Name: string(row[0]), Required: string(row[1]) == "t",
			Type: string(row[3])})
		rows, _ = strconv.ParseInt(string(row[2]), 10, 64) // it is an int8
	}
	return columns, rows, nil
}
