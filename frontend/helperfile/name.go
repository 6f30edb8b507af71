package helperfile

import (
	"fmt"
	"path/filepath"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/words"
)

// taken lists the standard library, and what pandas imports. A module beside a script would hide one of those.
var taken = words.Of(`dateutil numexpr numpy openpyxl pandas polars pyarrow pytz scipy six tzdata __init__ __main__
	abc aifc annotationlib antigravity argparse array ast asynchat asyncio asyncore atexit audioop base64 bdb
	binascii bisect builtins bz2 cProfile calendar cgi cgitb chunk cmath cmd code codecs codeop collections colorsys
	compileall compression concurrent configparser contextlib contextvars copy copyreg crypt csv ctypes curses
	dataclasses datetime dbm decimal difflib dis distutils doctest email encodings ensurepip enum errno faulthandler
	fcntl filecmp fileinput fnmatch fractions ftplib functools gc genericpath getopt getpass gettext glob graphlib
	grp gzip hashlib heapq hmac html http idlelib imaplib imghdr imp importlib inspect io ipaddress itertools json
	keyword lib2to3 linecache locale logging lzma mailbox mailcap marshal math mimetypes mmap modulefinder msilib
	msvcrt multiprocessing netrc nis nntplib nt ntpath nturl2path numbers opcode operator optparse os ossaudiodev
	pathlib pdb pickle pickletools pipes pkgutil platform plistlib poplib posix posixpath pprint profile pstats pty
	pwd py_compile pyclbr pydoc pydoc_data pyexpat queue quopri random re readline reprlib resource rlcompleter
	runpy sched secrets select selectors shelve shlex shutil signal site smtpd smtplib sndhdr socket socketserver
	spwd sqlite3 sre_compile sre_constants sre_parse ssl stat statistics string stringprep struct subprocess sunau
	symtable sys sysconfig syslog tabnanny tarfile telnetlib tempfile termios test textwrap this threading time
	timeit tkinter token tokenize tomllib trace traceback tracemalloc tty turtle turtledemo types typing unicodedata
	unittest urllib uu uuid venv warnings wave weakref webbrowser winreg winsound wsgiref xdrlib xml xmlrpc zipapp
	zipfile zipimport zlib zoneinfo`)

// CheckName says why a file cannot be the module, or returns nil.
func CheckName(path string) error {
	name, isPython := strings.CutSuffix(filepath.Base(path), ".py")
	switch {
	case !isPython || !python.IsIdentifier(name) || !python.IsASCII(name):
		return fmt.Errorf("the helpers need a file that Python can import, such as pandas_helpers.py, not %q", path)
	case taken[name]:
		return fmt.Errorf("the helpers cannot be in %q, since Python or a library has a module of that name", path)
	}
	return nil
}
