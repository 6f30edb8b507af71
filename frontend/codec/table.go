package codec

import (
	"strings"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

var codecs = []*Codec{
	{names: "utf8 csutf8 u8 utf utf8ucs2 utf8ucs4 cp65001", encoding: unicode.UTF8},
	{names: "utf8sig", encoding: unicode.UTF8BOM},
	{names: "ascii cp646 ansix341968 ansix341986 cp367 csascii iso646us iso646irv1991 isoir6 us usascii",
		encoding: ascii},
	{names: "utf16 csutf16 u16", encoding: unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)},
	{names: "utf16le csutf16le unicodelittleunmarked",
		encoding: unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
	{names: "utf16be csutf16be unicodebigunmarked", encoding: unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
	{names: "utf32 csutf32 u32", encoding: utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)},
	{names: "utf32le csutf32le", encoding: utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)},
	{names: "utf32be csutf32be", encoding: utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)},
	{names: "latin1 isolatin1 cp8859 cp819 csisolatin1 iso8859 iso88591 iso885911987 isoir100 l1 latin",
		encoding: charmap.ISO8859_1},
	{names: "iso88592 csisolatin2 iso885921987 isoir101 l2 latin2", encoding: charmap.ISO8859_2},
	{names: "iso88593 csisolatin3 iso885931988 isoir109 l3 latin3", encoding: charmap.ISO8859_3},
	{names: "iso88594 csisolatin4 iso885941988 isoir110 l4 latin4", encoding: charmap.ISO8859_4},
	{names: "iso88595 csisolatincyrillic cyrillic iso885951988 isoir144", encoding: charmap.ISO8859_5},
	{names: "iso88596 arabic asmo708 csisolatinarabic ecma114 iso885961987 isoir127", encoding: charmap.ISO8859_6},
	{names: "iso88597 csisolatingreek ecma118 elot928 greek greek8 iso885971987 isoir126",
		encoding: charmap.ISO8859_7},
	{names: `iso88598 csiso88598e csiso88598i csisolatinhebrew hebrew iso885981988 isoir138 iso88598i
		iso88598e`,
		encoding: charmap.ISO8859_8},
	{names: "iso88599 csisolatin5 iso885991989 isoir148 l5 latin5", encoding: charmap.ISO8859_9},
	{names: "iso885910 csisolatin6 iso8859101992 isoir157 l6 latin6", encoding: charmap.ISO8859_10},
	{names: "iso885913 csiso885913 l7 latin7", encoding: charmap.ISO8859_13},
	{names: "iso885914 csiso885914 iso8859141998 isoceltic isoir199 l8 latin8", encoding: charmap.ISO8859_14},
	{names: "iso885915 csiso885915 l9 latin9", encoding: charmap.ISO8859_15},
	{names: "iso885916 csiso885916 iso8859162001 isoir226 l10 latin10", encoding: charmap.ISO8859_16},
	{names: "cp874", encoding: charmap.Windows874},
	{names: "cp1250", encoding: charmap.Windows1250},
	{names: "cp1251", encoding: charmap.Windows1251},
	{names: "cp1252", encoding: charmap.Windows1252},
	{names: "cp1253", encoding: charmap.Windows1253},
	{names: "cp1254", encoding: charmap.Windows1254},
	{names: "cp1255", encoding: charmap.Windows1255},
	{names: "cp1256", encoding: charmap.Windows1256},
	{names: "cp1257", encoding: charmap.Windows1257},
	{names: "cp1258", encoding: charmap.Windows1258},
	{names: "cp437 cspc8codepage437", encoding: charmap.CodePage437},
	{names: "cp850 cspc850multilingual", encoding: charmap.CodePage850},
	{names: "cp852 cspcp852", encoding: charmap.CodePage852},
	{names: "cp855", encoding: charmap.CodePage855},
	{names: "cp858 ccsid00858 pcmultilingual850euro", encoding: charmap.CodePage858},
	{names: "cp860", encoding: charmap.CodePage860},
	{names: "cp862 cspc862latinhebrew", encoding: charmap.CodePage862},
	{names: "cp863", encoding: charmap.CodePage863},
	{names: "cp865", encoding: charmap.CodePage865},
	{names: "cp866", encoding: charmap.CodePage866},
	{names: "koi8r cskoi8r", encoding: charmap.KOI8R},
	{names: "koi8u cskoi8u", encoding: charmap.KOI8U, swapped: "ў╝Ў╬"},
	{names: "macroman csmacintosh macintosh mac", encoding: charmap.Macintosh},
	{names: "maccyrillic", encoding: charmap.MacintoshCyrillic},
	{names: "cp932 mskanji windows31j", encoding: japanese.ShiftJIS},
	{names: "shiftjis csshiftjis sjis", encoding: japanese.ShiftJIS, swapped: jisSymbols},
	{names: "eucjp cseucpkdfmtjapanese ujis", encoding: japanese.EUCJP, swapped: jisSymbols},
	{names: "iso2022jp csiso2022jp", encoding: japanese.ISO2022JP, swapped: jisSymbols, doubtful: among(`\~`)},
	{names: "gbk cp936 csgbk", encoding: simplifiedchinese.GBK},
	{names: "gb18030 csgb18030 gb180302000", encoding: simplifiedchinese.GB18030},
	{names: "gb2312 chinese csgb2312 csiso58gb231280 euccn eucgb2312cn gb23121980 gb231280 isoir58",
		encoding: simplifiedchinese.GBK, swapped: gbSymbols},
	{names: "hz hzgb hzgb2312", encoding: simplifiedchinese.HZGB2312, swapped: gbSymbols},
	{names: "cp949 uhc", encoding: korean.EUCKR},
	{names: "euckr cseuckr csksc56011987 isoir149 korean ksc56011987 ksc56011989 ksc5601 ksx1001",
		encoding: korean.EUCKR, doubtful: among(hangulFiller)},
	{names: "cp950", encoding: traditionalchinese.Big5, doubtful: variesInBig5},
	{names: "big5 big5tw csbig5", encoding: traditionalchinese.Big5, doubtful: variesInBig5},
}

// x/text has ASCII only under its name.
var ascii, _ = ianaindex.IANA.Encoding("us-ascii")

// x/text follows the web, which reads these standards as Windows does.
const (
	jisSymbols = "￠¢￡£￢¬∥‖－−～〜"
	gbSymbols  = "—―·・"
)

// hangulFiller starts the eight bytes in which Python spells a rare syllable.
const hangulFiller = "\u3164"

func among(characters string) func(rune) bool {
	return func(r rune) bool { return strings.ContainsRune(characters, r) }
}

// variesInBig5 covers some symbols, and the block that each vendor fills in its own way.
func variesInBig5(r rune) bool {
	const symbols = "￠￡￥‧¯～⊙⊕∕﹨﹑￭廴无癶仝"
	code, _ := traditionalchinese.Big5.NewEncoder().String(string(r)) // it is empty for what only decodes
	return code == "" || "\xc6\xa1" <= code && code < "\xc9" || strings.ContainsRune(symbols, r)
}
