"""Work out a script's connection settings, by running only the statements that they depend on.

It reads a request as JSON, and answers with libpq's keywords or an error. SQLAlchemy and psycopg are
stand-ins here, so nothing connects and neither has to be installed. The modules of the script's own
project are cut down in the same way.
"""

import ast
import builtins
import copy
import json
import os
import re
import sys
import types
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote

Function = ast.FunctionDef | ast.AsyncFunctionDef
Definition = Function | ast.ClassDef
# The methods by which a script fills an object that holds settings.
FILLERS = {"read", "read_file", "read_string", "read_dict", "read_env", "add_argument", "set_defaults"}
FILLERS |= {"update", "setdefault", "set", "append", "extend", "pop"}
SETS_ENVIRONMENT = re.compile(r"(\w+\.)?(load_dotenv|environ|putenv)\b|sys\.path\.")
DOES_WORK = re.compile(r"read_sql\w*|to_(sql|csv|parquet|excel)|execute\w*|write\w*|system|unlink|rmtree")
URL = re.compile(
    r"(?P<drivername>[\w+]+)://(?:(?P<username>[^:/]*)(?::(?P<password>[^@]*))?@)?"
    r"(?:\[(?P<ipv6>[^/?]+)\]|(?P<host>[^/:?]+))?(?::(?P<port>[^/?]*))?"
    r"(?:/(?P<database>[^?]*))?(?:\?(?P<query>.*))?"
)


class RefusedError(Exception):
    """The settings cannot be had. The message holds no value of the script."""


class Found(BaseException):
    """Carries the value that was asked for out of the script's statements."""


class Settings:
    """Stands in for a URL, an engine and a connection."""

    def __init__(self, dsn: str = "", **keywords: Any) -> None:
        self.dsn = dsn
        self.keywords = {key: str(value) for key, value in keywords.items() if value not in (None, "")}


def create_url(
    drivername: str,
    username: Any = None,
    password: Any = None,
    host: Any = None,
    port: Any = None,
    database: Any = None,
    query: Any = None,
) -> Settings:
    if drivername not in ("postgresql", "postgresql+psycopg2", "postgresql+psycopg"):
        raise RefusedError("it is not PostgreSQL through psycopg")
    parts = {"user": username, "password": password, "host": host, "port": port, "dbname": database}
    return Settings(**parts | dict(query or {}))


def make_url(url: Any) -> Settings:
    if isinstance(url, Settings):
        return url
    if not isinstance(url, str) or not (match := URL.fullmatch(url)):
        raise RefusedError("it is not a database URL")
    parts: dict[str, Any] = match.groupdict()
    parts["host"] = parts.pop("ipv6") or parts["host"]
    parts |= {key: unquote(parts[key] or "") for key in ("username", "password", "database")}
    parts["query"] = parse_qsl(parts["query"] or "")
    return create_url(**parts)


def connect(dsn: str = "", conninfo: str = "", **keywords: Any) -> Settings:
    if any(key.endswith("_factory") or key == "context" for key in keywords):
        raise RefusedError("it makes its rows in its own way")
    if "database" in keywords:
        keywords["dbname"] = keywords.pop("database")
    return Settings(dsn or conninfo, **keywords)


def create_engine(url: Any, connect_args: Any = None, **options: Any) -> Settings:
    if options.keys() & {"creator", "module", "plugins", "execution_options"}:
        raise RefusedError("it makes its connections in its own way")
    return Settings(**make_url(url).keywords | connect(**connect_args or {}).keywords)


class Library:
    """Stands in for every module and class of SQLAlchemy and psycopg."""

    def __getattr__(self, name: str) -> Any:
        known = {"create_engine": create_engine, "connect": connect, "create": create_url, "make_url": make_url}
        return known.get(name, self)


def start(node: Any) -> tuple[int, int]:
    return node.lineno, node.col_offset


def holds(node: ast.AST, part: ast.AST) -> bool:
    return any(inner is part for inner in ast.walk(node))


def loads(node: ast.AST) -> set[str]:
    """Return the names that code reads from the scope around it."""
    names = {inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name) and isinstance(inner.ctx, ast.Load)}
    if isinstance(node, Function):
        names -= own_names(node)
        names |= {name for default in node.args.defaults + node.args.kw_defaults if default for name in loads(default)}
    return names


def parameters(function: Function) -> list[str]:
    return [arg.arg for arg in ast.walk(function.args) if isinstance(arg, ast.arg)]


def own_names(function: Function) -> set[str]:
    inside = [inner for stmt in function.body for inner in ast.walk(stmt)]
    stored = {inner.id for inner in inside if isinstance(inner, ast.Name) and isinstance(inner.ctx, ast.Store)}
    shared = {name for inner in inside if isinstance(inner, ast.Global) for name in inner.names}
    return stored - shared | set(parameters(function))


def root(node: ast.AST) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def changes(node: ast.AST) -> set[str]:
    """Return the names that code binds or fills."""
    names = set()
    for inner in ast.walk(node):
        if isinstance(getattr(inner, "ctx", None), ast.Store | ast.Del):
            names.add(root(inner))
        elif isinstance(inner, ast.Call) and getattr(inner.func, "attr", "") in FILLERS and isinstance(node, ast.Expr):
            names.add(root(inner.func))
    return names


def sets_environment(stmt: ast.stmt) -> bool:
    parts = stmt.targets if isinstance(stmt, ast.Assign) else [stmt.value] if isinstance(stmt, ast.Expr) else []
    return any(SETS_ENVIRONMENT.match(ast.unparse(part)) for part in parts)


class Slice:
    """The statements of one scope that some names, or the value of one expression, depend on."""

    def __init__(self, body: list[ast.stmt], names: Iterable[str], goal: Any, stop: Any) -> None:
        self.goal, self.stop, self.names = goal, stop, set(names)
        while True:
            count, self.body = len(self.names), self.block(body)
            self.names.update(*map(loads, self.body))
            if len(self.names) == count:
                break
        for inner in (inner for stmt in self.body for inner in ast.walk(stmt)):
            if isinstance(inner, ast.Attribute) and DOES_WORK.fullmatch(inner.attr):
                raise RefusedError(f"its settings depend on code that calls {inner.attr}")

    def block(self, body: list[ast.stmt]) -> list[ast.stmt]:
        reached = [stmt for stmt in body if self.stop is None or start(stmt) <= start(self.stop)]
        return [kept for stmt in reached for kept in self.statement(stmt)]

    def statement(self, stmt: Any) -> list[ast.stmt]:
        if isinstance(stmt, Definition):
            return [stmt] if stmt.name in self.names else []
        if isinstance(stmt, ast.Import | ast.ImportFrom):
            return self.imports(stmt)
        inner = [*getattr(stmt, "body", []), *getattr(stmt, "orelse", []), *getattr(stmt, "handlers", [])]
        if self.stop and holds(stmt, self.stop) and not any(holds(part, self.stop) for part in inner):
            if self.goal is None:
                return []
            return [ast.copy_location(ast.Raise(ast.Call(ast.Name("__found__", ast.Load()), [self.goal], [])), stmt)]
        if not inner:
            return [stmt] if changes(stmt) & self.names or sets_environment(stmt) else []
        return self.compound(stmt)

    def imports(self, stmt: ast.Import | ast.ImportFrom) -> list[ast.stmt]:
        kept = copy.copy(stmt)
        kept.names = [alias for alias in stmt.names if (alias.asname or alias.name).split(".")[0] in self.names]
        # A module of the project may set the environment.
        modules = [alias.name for alias in stmt.names] if isinstance(stmt, ast.Import) else [stmt.module or ""]
        visits = ast.parse("\n".join(f"__visit__({name!r}, {getattr(stmt, 'level', 0)})" for name in modules)).body
        return [*visits, kept] if kept.names else visits

    def compound(self, stmt: Any) -> list[ast.stmt]:
        kept, body = copy.copy(stmt), self.block(stmt.body)
        kept.body = body or [ast.Pass()]
        if isinstance(stmt, ast.If):
            kept.orelse = self.block(stmt.orelse)
            return [kept] if body or kept.orelse else []
        if isinstance(stmt, ast.With):
            kept.items = [item for item in stmt.items if changes(item) & self.names]
            return [kept] if kept.items else body
        if isinstance(stmt, ast.Try):
            if not body or self.stop and holds(stmt, self.stop):
                return body + self.block(stmt.orelse)
            kept.handlers = [copy.copy(handler) for handler in stmt.handlers]
            for handler in kept.handlers:
                handler.body = self.block(handler.body) or [ast.Raise()]
            kept.orelse, kept.finalbody = self.block(stmt.orelse), self.block(stmt.finalbody) or [ast.Pass()]
            return [kept]
        if changes(stmt) & self.names and not (self.stop and holds(stmt, self.stop)) or (
            changes(getattr(stmt, "target", ast.Pass())) & self.names
        ):
            raise RefusedError("a loop decides its settings")
        return body

    def run(self, file: Path, scope: dict[str, Any]) -> None:
        code = ast.Module([*ast.parse("from __future__ import annotations").body, *self.body], [])
        exec(compile(ast.fix_missing_locations(code), file, "exec"), scope)  # noqa: S102


class Module:
    """A file of the project. Each name is computed when it is asked for."""

    def __init__(self, project: "Project", file: Path, name: str, text: str | bytes) -> None:
        self.project, self.file, self.name, self.tree = project, file, name, ast.parse(text)
        if any(getattr(node, "attr", "") in ("listens_for", "listen") for node in ast.walk(self.tree)):
            raise RefusedError("an event listener may change its session")
        self.functions = [node for node in ast.walk(self.tree) if isinstance(node, Function)]

    def run(self, names: Iterable[str], goal: Any = None, stop: Any = None) -> dict[str, Any]:
        def visit(name: str, level: int) -> None:
            self.project.find(name, level, self.file)

        def load(name: str, _globals: Any = None, _locals: Any = None, names: Any = (), level: int = 0) -> Any:
            return self.project.load(name, names, level, self.file)

        cut = Slice(self.tree.body, names, goal, stop)
        if cut.names & {name for node in ast.walk(self.tree) if isinstance(node, ast.Global) for name in node.names}:
            raise RefusedError("a function assigns a global that its settings depend on")
        own = vars(builtins) | {"__import__": load, "__visit__": visit, "__found__": Found}
        scope = {"__name__": self.name, "__file__": str(self.file), "__builtins__": own}
        cut.run(self.file, scope)
        return scope

    def value(self, goal: ast.expr, depth: int = 0) -> Any:
        around = [function for function in self.functions if any(holds(stmt, goal) for stmt in function.body)]
        try:
            if len(around) > 1 or depth > 8:
                raise RefusedError("it is opened in a nested function")
            if around:
                cut = Slice(around[0].body, (), goal, goal)
                scope = self.run(cut.names - own_names(around[0]), stop=self.first_use(around[0]))
                for name in cut.names.intersection(parameters(around[0])):
                    scope[name] = self.argument(around[0], name, depth)
                cut.run(self.file, scope)
            else:
                self.run((), goal, goal)
        except Found as found:
            return found.args[0]
        raise RefusedError("the script does not open it with these settings")

    def first_use(self, function: Function) -> ast.AST | None:
        """Return the first name at the top level through which a function may run."""
        names = {function.name}
        definitions = [stmt for stmt in self.tree.body if isinstance(stmt, Definition)]
        for _ in definitions:
            names |= {stmt.name for stmt in definitions if loads(stmt) & names or holds(stmt, function)}
        others = [node for stmt in self.tree.body if stmt not in definitions for node in ast.walk(stmt)]
        return min((node for node in others if getattr(node, "id", "") in names), key=start, default=None)

    def argument(self, function: Function, name: str, depth: int) -> Any:
        """Return the value of a parameter, if all calls agree on it."""
        ordered = [arg.arg for arg in function.args.posonlyargs + function.args.args]
        defaults = dict(zip(reversed(ordered), reversed(function.args.defaults), strict=False))
        defaults |= {arg.arg: e for arg, e in zip(function.args.kwonlyargs, function.args.kw_defaults, strict=True) if e}
        values: list[Any] = []
        for module, call in self.project.calls(function.name):
            given = dict(zip(ordered, call.args, strict=False)) | {word.arg or "**": word.value for word in call.keywords}
            spread = "**" in given or any(isinstance(arg, ast.Starred) for arg in call.args)
            if spread or function not in self.tree.body or name not in given | defaults:
                values = []
                break
            values.append(module.value(given[name], depth + 1) if name in given else self.value(defaults[name]))
        else:
            values = values or [self.value(defaults[name])] if name in defaults else values
        if not values or any(value != values[0] for value in values):
            raise RefusedError(f"its callers decide the parameter {name}")
        return values[0]


class Project:
    """The script, and the modules beside it."""

    def __init__(self, script: Path, text: str) -> None:
        self.main = Module(self, script, "__main__", text)
        self.modules = {script: self.main}
        self.folders = [script.parent, script.parent / "src", Path.cwd(), Path.cwd() / "src"]

    def module(self, file: Path) -> Module:
        if file not in self.modules:
            self.modules[file] = Module(self, file, file.stem, file.read_bytes())
            self.modules[file].run(())
        return self.modules[file]

    def find(self, name: str, level: int, importer: Path) -> Path | None:
        """Return the path, without a suffix, of a module of the project."""
        added = [Path(folder) for folder in sys.path if folder not in FIRST_PATH]
        for folder in [importer.parents[level - 1]] if level else self.folders + added:
            stem = folder.joinpath(*name.split("."))
            for file in (stem / "__init__.py", stem.with_suffix(".py")):
                if file.is_file():
                    self.module(file)
                    return stem
            if any(stem.glob("*.py")):
                return stem
        return None

    def load(self, name: str, names: Any, level: int, importer: Path) -> Any:
        if not level and name.split(".")[0] in ("sqlalchemy", "psycopg", "psycopg2"):
            return Library()
        stem = self.find(name if names else name.split(".")[0], level, importer)
        return self.lazy(stem) if stem else __import__(name, fromlist=names)

    def lazy(self, stem: Path) -> types.ModuleType:
        def attribute(name: str) -> Any:
            if inner := self.find(name, 1, stem / "__init__.py"):
                return self.lazy(inner)
            return self.module(stem / "__init__.py" if stem.is_dir() else stem.with_suffix(".py")).run([name])[name]

        module = types.ModuleType(stem.name)
        vars(module).update(__getattr__=attribute, __path__=[])
        return module

    def calls(self, name: str) -> Iterator[tuple[Module, ast.Call]]:
        for module in list(self.modules.values()):
            for node in ast.walk(module.tree):
                if isinstance(node, ast.Call) and name in (getattr(node.func, "id", ""), getattr(node.func, "attr", "")):
                    yield module, node


FIRST_PATH = list(sys.path)


def without_magics(text: str) -> str:
    try:
        ast.parse(text)
    except SyntaxError:
        return re.sub(r"(?m)^([ \t]*)[%!].*", r"\1pass", text)
    return text


def settings(request: dict[str, Any]) -> dict[str, Any]:
    script, file = Path(request["script"]), Path(request["file"])
    sys.argv = [str(script)]
    project = Project(script, without_magics(request["script_text"]))
    if file != script:
        project.main.run(())
    module = project.module(file)

    def position(offset: int) -> tuple[int, int]:
        lines = (request["text"].encode()[:offset] + b".").splitlines()
        return len(lines), len(lines[-1]) - 1

    span = position(request["start"]), position(request["end"])
    codes = [node for node in ast.walk(module.tree) if isinstance(node, ast.expr)]
    goal = next(node for node in codes if (start(node), (node.end_lineno, node.end_col_offset)) == span)
    found = make_url(module.value(goal))
    environment = {key: value for key, value in os.environ.items() if key.startswith("PG")}
    return {"dsn": found.dsn, "keywords": found.keywords, "environment": environment}


def main() -> None:
    request, answer = json.load(sys.stdin), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    try:
        result = settings(request)
    except RefusedError as error:
        result = {"error": str(error)}
    except (KeyError, NameError, ImportError) as error:
        name = getattr(error, "name", None) or str(error).strip("'")
        result = {"error": f"its settings need {name if re.fullmatch(r'[A-Za-z_.0-9]+', name) else 'a missing key'}"}
    except (Exception, SystemExit) as error:  # noqa: BLE001 - the message may quote a credential
        result = {"error": f"computing its settings raises {type(error).__name__}"}
    with answer:
        json.dump(result, answer)


if __name__ == "__main__":
    main()
