package catalog

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"magicpush/pipeline"
)

const (
	maxFolderEntries = 100_000
	maxFooters       = 32
	nullPartition    = "__HIVE_DEFAULT_PARTITION__"
)

// describeParquetFolder types the columns from the first file alone, as pyarrow does.
func describeParquetFolder(root string) (*Table, error) {
	files, err := datasetFiles(root)
	if err != nil {
		return nil, err
	}
	read := func(file string) (storedSchema, error) {
		stored, err := readParquetFile(filepath.Join(root, file))
		if err != nil {
			err = fmt.Errorf("%s: %w", file, err)
		}
		return stored, err
	}
	first, err := read(files[0])
	if err != nil {
		return nil, err
	}
	alike, rows, checked := len(files) <= maxFooters, first.rows, 1
	for ; alike && checked < len(files); checked++ {
		other, err := read(files[checked])
		if err != nil {
			return nil, err
		}
		alike = sameColumns(first, other)
		rows += other.rows
	}
	first.rows = rows * int64(len(files)) / int64(checked)
	first.columns = append(first.columns, partitionColumns(files)...)
	table, err := first.table()
	if err == nil && !alike {
		allowNulls(table.Columns)
		allowNulls(table.Index)
	}
	return table, err
}

func sameColumns(a, b storedSchema) bool {
	left, leftErr := a.table()
	right, rightErr := b.table()
	return leftErr == nil && rightErr == nil && slices.Equal(left.Columns, right.Columns) && slices.Equal(left.Index, right.Index)
}

// allowNulls forgets what the first file promised: another may lack a column, or hold it as floats with gaps.
func allowNulls(columns []Column) {
	for i := range columns {
		column := &columns[i]
		column.Required = false
		column.Drifts = column.Drifts || column.TurnsWithNulls()
	}
}

// datasetFiles lists the files under root that pyarrow reads, in its order, following links as it does.
func datasetFiles(root string) ([]string, error) {
	var files []string
	seen := 0
	for folders := []string{""}; len(folders) > 0; folders = folders[1:] {
		entries, err := os.ReadDir(filepath.Join(root, folders[0]))
		if err != nil {
			return nil, err
		}
		if seen += len(entries); seen > maxFolderEntries {
			return nil, fmt.Errorf("the folder holds more than %d files", maxFolderEntries)
		}
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), ".") || strings.HasPrefix(entry.Name(), "_") {
				continue
			}
			name, isFolder := folders[0]+entry.Name(), entry.IsDir()
			if entry.Type() == os.ModeSymlink {
				target, err := os.Stat(filepath.Join(root, name))
				if err != nil {
					return nil, err
				}
				isFolder = target.IsDir()
			}
			if isFolder {
				folders = append(folders, name+"/")
			} else {
				files = append(files, name)
			}
		}
	}
	if len(files) == 0 {
		return nil, errors.New("the folder holds no data files")
	}
	slices.Sort(files)
	return files, nil
}

// partitionColumns finds the key=value folders. A key holds ints if all its values fit in 32 bits.
func partitionColumns(files []string) []storedColumn {
	var keys []string
	values := map[string]cellClass{}
	for _, file := range files {
		folders := strings.Split(file, "/")
		for _, folder := range folders[:len(folders)-1] {
			key, value, ok := strings.Cut(folder, "=")
			if !ok {
				continue
			}
			key = unescaped(key)
			if values[key] == 0 {
				keys = append(keys, key)
			}
			values[key] |= partitionValue(unescaped(value))
		}
	}
	columns := make([]storedColumn, len(keys))
	for i, key := range keys {
		element := values[key].kind()
		if element == pipeline.Number {
			element = pipeline.Int
		}
		columns[i].Column = categoryOf(Column{Name: key, Kind: element})
		columns[i].Partition = true
	}
	return columns
}

func partitionValue(value string) cellClass {
	_, err := strconv.ParseInt(value, 10, 32)
	switch {
	case value == nullPartition:
		return nullCell
	case strings.HasPrefix(value, "+") || strings.HasPrefix(strings.ToLower(value), "0x"):
		return doubtfulCell
	case err == nil:
		return numberCell
	}
	return textCell
}

func unescaped(segment string) string {
	if plain, err := url.PathUnescape(segment); err == nil {
		return plain
	}
	return segment
}
