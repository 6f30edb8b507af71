package catalog

import "slices"

// parquetNulls is the part of a footer that counts the nulls of each row group's columns.
type parquetNulls struct {
	Groups []struct {
		Columns []struct {
			Metadata struct {
				Path       []string `thrift:"3,required"`
				Statistics struct {
					Nulls int64 `thrift:"3,optional"`
				} `thrift:"12,optional"`
			} `thrift:"3,optional"`
		} `thrift:"1,required"`
	} `thrift:"4,required"`
}

// HasNulls reports whether a Parquet file says that a column has a null today. No proof may rest on that.
func HasNulls(path, column string) bool {
	footer, _ := readParquetFooter[parquetNulls](path) // any other file says nothing
	for _, group := range footer.Groups {
		for _, chunk := range group.Columns {
			if chunk.Metadata.Statistics.Nulls > 0 && slices.Equal(chunk.Metadata.Path, []string{column}) {
				return true
			}
		}
	}
	return false
}
