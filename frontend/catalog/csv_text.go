package catalog

import (
	"archive/zip"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"magicpush/frontend/codec"
)

var compressions = map[string]string{".gz": "gzip", ".bz2": "bz2", ".zip": "zip", ".xz": "xz", ".zst": "zstd", ".tar": "tar"}

// packing is how a file's bytes become text.
type packing struct {
	compression string
	encoding    *codec.Codec
}

func readPacking(o *options, path string) packing {
	p := packing{encoding: codec.UTF8}
	if value := o.optional("encoding"); value != nil {
		name, _ := value.(string)
		if p.encoding = codec.Lookup(name); p.encoding == nil {
			o.refuse("encoding", value)
		}
	}
	value, given := o.take("compression")
	if settings, ok := value.(map[string]any); ok && len(settings) == 1 && settings["method"] != nil {
		value = settings["method"]
	}
	switch method, named := value.(string); {
	case !given || method == "infer":
		path = strings.ToLower(path)
		extension := filepath.Ext(path)
		p.compression = compressions[extension]
		if p.compression != "" && strings.HasSuffix(path, ".tar"+extension) {
			p.compression = "tar"
		}
	case named:
		p.compression = method
	case value != nil:
		o.refuse("compression", value)
	}
	return p
}

// excerpt is the start of a file.
type excerpt struct {
	text  string
	whole bool
	// share is roughly how much of the file the text is.
	share float64
}

const usualCompressionRatio = 4

func (p packing) excerpt(file *dataFile, limit int64) (excerpt, error) {
	stream, err := p.unpack(io.NewSectionReader(file, 0, file.size))
	var data []byte
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(stream, limit))
	}
	if err != nil {
		return excerpt{}, fmt.Errorf("the file cannot be unpacked: %w", err)
	}
	start := excerpt{whole: int64(len(data)) < limit, share: 1}
	if size := file.size; !start.whole {
		if p.compression != "" {
			size *= usualCompressionRatio
		}
		start.share = min(float64(limit)/float64(size), 1)
	}
	start.text, err = p.encoding.Decode(data)
	return start, err
}

// unpack returns a stream that holds nothing but memory, and so needs no closing.
func (p packing) unpack(file *io.SectionReader) (io.Reader, error) {
	switch p.compression {
	case "":
		return file, nil
	case "gzip":
		return gzip.NewReader(file)
	case "bz2":
		return bzip2.NewReader(file), nil
	case "xz":
		return xz.NewReader(file)
	case "zstd":
		return zstd.NewReader(file, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20))
	case "zip":
		archive, err := zip.NewReader(file, file.Size())
		if err != nil {
			return nil, err
		}
		if len(archive.File) != 1 {
			return nil, errors.New("pandas needs a zip archive to hold exactly one file")
		}
		return archive.File[0].Open()
	}
	return nil, fmt.Errorf("%q compression is not supported", p.compression)
}
