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
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
)

// encodings lists Python's codecs, without punctuation, that x/text decodes to the same characters.
var encodings = map[string]encoding.Encoding{
	"utf8": unicode.UTF8, "utf8sig": unicode.UTF8BOM, "ascii": unicode.UTF8, "usascii": unicode.UTF8,
	"utf16":   unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	"utf16le": unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
	"utf16be": unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	"latin":   charmap.ISO8859_1, "latin1": charmap.ISO8859_1, "l1": charmap.ISO8859_1, "iso88591": charmap.ISO8859_1,
	"latin2": charmap.ISO8859_2, "iso88592": charmap.ISO8859_2, "iso88595": charmap.ISO8859_5,
	"iso88597": charmap.ISO8859_7, "iso88599": charmap.ISO8859_9,
	"latin9": charmap.ISO8859_15, "iso885915": charmap.ISO8859_15,
	"cp1250": charmap.Windows1250, "cp1251": charmap.Windows1251, "cp1252": charmap.Windows1252,
	"cp1253": charmap.Windows1253, "cp1254": charmap.Windows1254, "cp1255": charmap.Windows1255,
	"cp1256": charmap.Windows1256, "cp1257": charmap.Windows1257, "cp1258": charmap.Windows1258,
	"cp437": charmap.CodePage437, "cp850": charmap.CodePage850, "cp852": charmap.CodePage852,
	"cp866": charmap.CodePage866, "cp874": charmap.Windows874, "koi8r": charmap.KOI8R, "macroman": charmap.Macintosh,
	"cp932": japanese.ShiftJIS, "gbk": simplifiedchinese.GBK, "cp936": simplifiedchinese.GBK,
	"cp949": korean.EUCKR, "euckr": korean.EUCKR,
}

var compressions = map[string]string{".gz": "gzip", ".bz2": "bz2", ".zip": "zip", ".xz": "xz", ".zst": "zstd", ".tar": "tar"}

// packing is how a file's bytes become text.
type packing struct {
	compression string
	encoding    encoding.Encoding
}

func readPacking(o *options, path string) packing {
	p := packing{encoding: unicode.UTF8}
	if value := o.optional("encoding"); value != nil {
		name, _ := value.(string)
		name = strings.NewReplacer("-", "", "_", "", " ", "", "windows", "cp").Replace(strings.ToLower(name))
		if p.encoding = encodings[name]; p.encoding == nil {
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
	data, err = p.encoding.NewDecoder().Bytes(data)
	start.text = string(data)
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
