package python

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"sort"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// Cell is a code cell of a notebook. Its span is its source within Document.Text.
type Cell struct {
	Span
	// Number counts cells of every type, from 1.
	Number int
	// Automagic is set if the cell is Python, but runs as this magic unless its name is a variable.
	Automagic *Magic

	// source is where the cell's "source" value lies in the file, and chunks are its strings.
	source Span
	chunks []chunk
}

// chunk is one JSON string of a cell's source.
type chunk struct {
	textStart int
	inFile    Span // with its quotes
}

func (d *Document) parseNotebook() error {
	if len(d.data) > MaxNotebookBytes {
		return tooLarge(d.Name, "the notebook", MaxNotebookBytes)
	}
	r := notebookReader{name: d.Name, file: string(d.data)}
	if err := r.read(d.data); err != nil {
		return err
	}
	d.Text, d.Cells = r.code.String(), r.cells
	d.stringStyle = sync.OnceValue(func() jsonStringStyle { return stringStyleOf(d.data) })
	return d.parseCells()
}

func (d *Document) parseCells() error {
	for i := range d.Cells {
		body, comments, failed := d.Cells[i].parse(d.Text[:d.Cells[i].End])
		if failed != nil {
			return d.syntaxError(failed.offset, failed.message)
		}
		d.Module.Body = append(d.Module.Body, body...)
		d.Comments = append(d.Comments, comments...)
	}
	return nil
}

// notebookReader finds the code cells in a notebook's JSON. Its errors point into the JSON.
type notebookReader struct {
	name, file string
	code       strings.Builder
	cells      []Cell
}

func (r *notebookReader) errorAt(value gjson.Result, format string, args ...any) *SyntaxError {
	return errorAt(r.name, r.file, value.Index, fmt.Sprintf(format, args...))
}

func (r *notebookReader) read(data []byte) error {
	if err := checkUTF8(r.name, r.file); err != nil {
		return err
	}
	content := bytes.TrimPrefix(data, []byte(byteOrderMark))
	start := len(data) - len(content)
	// gjson trusts its input, and its own validator has no bound on nesting.
	if !json.Valid(content) {
		return r.invalidJSON(content, start)
	}
	root := gjson.Parse(r.file[start:])
	root.Index += start
	top := members(root)
	if err := r.checkFormat(top); err != nil {
		return err
	}
	if !top["cells"].IsArray() {
		return r.errorAt(top["cells"], `the notebook has no list of "cells"`)
	}
	var err error
	top["cells"].ForEach(func(index, cell gjson.Result) bool {
		err = r.readCell(int(index.Int())+1, cell)
		return err == nil
	})
	return err
}

func (r *notebookReader) invalidJSON(content []byte, offset int) error {
	err := json.Unmarshal(content, new(struct{}))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset += int(syntax.Offset) - 1
	}
	return errorAt(r.name, r.file, offset, fmt.Sprintf("the notebook is not valid JSON: %v", err))
}

// members reads an object in one pass. The last of two equal keys wins, as it does for Jupyter.
func members(object gjson.Result) map[string]gjson.Result {
	found := map[string]gjson.Result{}
	object.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "nbformat", "metadata", "cells", "cell_type", "source":
			found[key.Str] = value
		}
		return true
	})
	return found
}

func (r *notebookReader) checkFormat(top map[string]gjson.Result) error {
	version := top["nbformat"]
	if version.Type != gjson.Number {
		return r.errorAt(version, `not a notebook: it has no "nbformat" number`)
	}
	if version.Num != 4 {
		return r.errorAt(version, "nbformat %v is not supported; convert it with `jupyter nbconvert --to notebook`", version.Num)
	}
	language := kernelLanguage(top["metadata"])
	if language == "" || strings.Contains(strings.ToLower(language), "python") {
		return nil
	}
	err := r.errorAt(top["metadata"], "%v: its kernel's language is %q", ErrNotPython, language)
	err.cause = ErrNotPython
	return err
}

// kernelLanguage is empty when the notebook does not say.
func kernelLanguage(metadata gjson.Result) string {
	language := cmp.Or(metadata.Get("kernelspec.language").Str, metadata.Get("language_info.name").Str)
	// Colab names only the kernel.
	if language == "" && metadata.Get("kernelspec.name").Str == "ir" {
		return "R"
	}
	return language
}

func (r *notebookReader) readCell(number int, value gjson.Result) error {
	fields := members(value)
	if fields["cell_type"].Type != gjson.String {
		return r.errorAt(value, `cell %d has no "cell_type"`, number)
	}
	if fields["cell_type"].Str != "code" {
		return nil
	}
	source := fields["source"]
	if source.Type != gjson.String && !source.IsArray() {
		return r.errorAt(value, `cell %d has no "source" text`, number)
	}
	if len(r.cells) > 0 {
		r.code.WriteByte('\n')
	}
	cell := Cell{Span: Span{Start: r.code.Len()}, Number: number, source: spanInFile(source)}
	var err error
	source.ForEach(func(_, part gjson.Result) bool {
		switch {
		case part.Type != gjson.String:
			err = r.errorAt(part, `the "source" of cell %d holds something other than text`, number)
		case part.Str != "":
			cell.chunks = append(cell.chunks, chunk{r.code.Len(), spanInFile(part)})
			r.code.WriteString(part.Str)
		}
		return err == nil && r.code.Len() <= MaxCodeBytes
	})
	if r.code.Len() > MaxCodeBytes {
		return tooLarge(r.name, "the notebook's code", MaxCodeBytes)
	}
	cell.End = r.code.Len()
	r.cells = append(r.cells, cell)
	return err
}

func spanInFile(value gjson.Result) Span { return Span{value.Index, value.Index + len(value.Raw)} }

func (c *Cell) fileLine(data []byte, offset int) int {
	inFile := c.source.Start
	if after := sort.Search(len(c.chunks), func(i int) bool { return c.chunks[i].textStart > offset }); after > 0 {
		inFile = c.chunks[after-1].inFile.Start
	}
	return bytes.Count(data[:inFile], []byte("\n")) + 1
}
