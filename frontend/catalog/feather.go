package catalog

import (
	"encoding/binary"
	"errors"
)

// Positions in Arrow's Footer and RecordBatch tables, and the layout of its Block struct.
const (
	footerSchema, footerBatches = 1, 3
	batchLength                 = 0
	blockHeaderLengthOffset     = 8
)

func describeFeather(source Source) (*Table, error) {
	if err := optionsOf(source).finish(); err != nil {
		return nil, err
	}
	file, err := openData(source.Path)
	if err != nil {
		return nil, err
	}
	defer file.release()
	data, err := file.footer("ARROW1", "Feather version 2")
	if err != nil {
		return nil, err
	}
	footer := flatRoot(data)
	stored := readArrowSchema(footer.table(footerSchema))
	if stored.rows, err = featherRows(file, footer); err != nil {
		return nil, err
	}
	return stored.table()
}

// featherRows takes every batch to be as long as the first.
func featherRows(file *dataFile, footer flatTable) (int64, error) {
	batches := footer.offset(footerBatches)
	if batches == 0 || footer.VectorLen(batches) == 0 {
		return 0, nil
	}
	block := footer.Vector(batches)
	message, err := file.section(footer.GetInt64(block), int64(footer.GetInt32(block+blockHeaderLengthOffset)))
	if err != nil {
		return 0, err
	}
	batch, err := messageContent(message)
	if err != nil {
		return 0, err
	}
	return batch.GetInt64Slot(slot(batchLength), 0) * int64(footer.VectorLen(batches)), nil
}

// footer reads the metadata of a file that ends in it, its length and a magic word.
func (f *dataFile) footer(magic, format string) ([]byte, error) {
	trailerLength := int64(4 + len(magic))
	trailer, err := f.section(f.size-trailerLength, trailerLength)
	if err != nil || string(trailer[4:]) != magic {
		return nil, errors.New("it is not a complete " + format + " file")
	}
	length := int64(binary.LittleEndian.Uint32(trailer))
	return f.section(f.size-trailerLength-length, length)
}
