package symtable

import (
	"magicpush/frontend/words"
)

// Builtins lists those of Python's names that are known.
var Builtins = words.Of(`abs all any ascii bin bool breakpoint bytes callable chr classmethod complex dict dir divmod enumerate eval exec
	exit filter float format frozenset getattr globals hasattr hash hex id input int isinstance issubclass iter len list locals map max
	min next object oct open ord pow print property quit range repr reversed round set setattr slice sorted staticmethod str sum
	super tuple type vars zip __import__ get_ipython display
	Exception BaseException ValueError TypeError KeyError IndexError RuntimeError AttributeError ZeroDivisionError NotImplementedError
	AssertionError FileNotFoundError FileExistsError PermissionError IsADirectoryError OSError IOError ImportError ModuleNotFoundError
	KeyboardInterrupt NameError SystemExit TimeoutError ConnectionError FutureWarning DeprecationWarning UserWarning`)
