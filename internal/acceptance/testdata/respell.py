"""Print as JSON each script in other spellings of the same meaning, and under "" in its own: respell.py SCRIPT..."""

import ast
import json
import keyword
import sys
from pathlib import Path

import pandas as pd

GIVES_FRAME = {
    *("assign", "copy", "drop", "drop_duplicates", "dropna", "explode", "fillna", "head", "merge", "query", "rename"),
    *("reset_index", "sort_values"),
}
# For each comparison, its method and its mirror image.
COMPARISONS: dict[type[ast.cmpop], tuple[str, ast.cmpop]] = {
    ast.Eq: ("eq", ast.Eq()),
    ast.NotEq: ("ne", ast.NotEq()),
    ast.Lt: ("lt", ast.Gt()),
    ast.LtE: ("le", ast.GtE()),
    ast.Gt: ("gt", ast.Lt()),
    ast.GtE: ("ge", ast.LtE()),
}
FIRST_PARAMETER = {
    "apply": "func",
    "astype": "dtype",
    "drop_duplicates": "subset",
    "explode": "column",
    "fillna": "value",
    "groupby": "by",
    "head": "n",
    "isin": "values",
    "merge": "right",
    "query": "expr",
    "sort_values": "by",
    "to_csv": "path_or_buf",
}
PANDAS_PARAMETER = {"concat": "objs", "read_csv": "filepath_or_buffer", "read_parquet": "path", "to_datetime": "arg"}


def code(template: str, *parts: ast.AST) -> ast.expr:
    return ast.parse(template.format(*(f"({ast.unparse(part)})" for part in parts)), mode="eval").body


def statement(text: str) -> ast.stmt:
    return ast.parse(text).body[0]


def is_plain(name: object) -> bool:
    taken = hasattr(pd.DataFrame, str(name)) or hasattr(pd.Series, str(name))
    return isinstance(name, str) and name.isidentifier() and not keyword.iskeyword(name) and not taken


class Respelling(ast.NodeTransformer):
    """Works on the top level of a script, where it can tell which names hold frames."""

    def __init__(self) -> None:
        self.frames: set[str] = set()
        self.before: list[ast.stmt] = []
        self.names = 0

    def script(self, source: str) -> str:
        body: list[ast.stmt] = []
        for step in ast.parse(source).body:
            match step:
                case ast.Assign(targets=[ast.Name(name)], value=value):
                    after = self.frames | {name} if self.is_frame(value) else self.frames - {name}
                case _:
                    after = self.frames
            new = self.step(self.visit(step)) if isinstance(step, ast.Assign | ast.Expr) else step
            body += [*self.before, new]
            self.frames, self.before = after, []
        return "".join(ast.unparse(step) + "\n" for step in body)

    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.Lambda | ast.ListComp | ast.DictComp | ast.GeneratorExp | ast.IfExp | ast.JoinedStr):
            return node
        self.generic_visit(node)
        is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        return self.expression(node) if isinstance(node, ast.expr) and is_read else node

    def expression(self, node: ast.expr) -> ast.expr:
        return node

    def step(self, node: ast.stmt) -> ast.stmt:
        return node

    def named(self, value: ast.expr) -> ast.Name:
        self.names += 1
        self.before.append(statement(f"part{self.names} = {ast.unparse(value)}"))
        if self.is_frame(value):
            self.frames = self.frames | {f"part{self.names}"}
        return ast.Name(f"part{self.names}")

    def is_frame(self, node: ast.expr) -> bool:
        match node:
            case ast.Name(name):
                return name in self.frames
            case ast.Call(ast.Attribute(ast.Name("pd"), name)):
                return name in ("read_csv", "read_parquet", "merge", "concat")
            case ast.Call(ast.Attribute(_, "reset_index"), [], []):
                return True
            case ast.Call(ast.Attribute(owner, name)):
                return name in GIVES_FRAME and self.is_frame(owner)
            case ast.Subscript(ast.Attribute(owner, "loc") | owner, index):
                return self.is_frame(owner) and (isinstance(index, ast.List) or self.is_mask(index))
        return False

    def column(self, node: ast.expr) -> tuple[ast.expr, str] | None:
        match node:
            case ast.Subscript(owner, ast.Constant(str(name))) if self.is_frame(owner):
                return owner, name
            case ast.Attribute(owner, name) if self.is_frame(owner) and is_plain(name):
                return owner, name
        return None

    def is_mask(self, node: ast.expr) -> bool:
        match node:
            case ast.Compare(left, [_], [right]):
                return bool(self.column(left) or self.column(right))
            case ast.BinOp(part, ast.BitAnd() | ast.BitOr()) | ast.UnaryOp(ast.Invert(), part):
                return self.is_mask(part)
            case ast.Call(ast.Attribute(owner, "isin" | "between" | "notna" | "isna")):
                return bool(self.column(owner))
        return False

    def filter(self, node: ast.expr) -> tuple[ast.expr, ast.expr] | None:
        match node:
            case ast.Subscript(ast.Name() as frame, mask) if self.is_frame(frame) and self.is_mask(mask):
                return frame, mask
        return None


class Attributes(Respelling):
    def expression(self, node: ast.expr) -> ast.expr:
        column = self.column(node)
        return ast.Attribute(*column) if column and is_plain(column[1]) else node


class Subscripts(Respelling):
    def expression(self, node: ast.expr) -> ast.expr:
        column = self.column(node)
        return ast.Subscript(column[0], ast.Constant(column[1])) if column else node


class Loc(Respelling):
    def expression(self, node: ast.expr) -> ast.expr:
        return code("{}.loc[{}]", *parts) if (parts := self.filter(node)) else node


class LocColumns(Respelling):
    def expression(self, node: ast.expr) -> ast.expr:
        match node:
            case ast.Subscript(frame, ast.List() as names) if self.is_frame(frame):
                return code("{}.loc[:, {}]", frame, names)
        return node


class NamedMask(Respelling):
    def expression(self, node: ast.expr) -> ast.expr:
        return ast.Subscript(parts[0], self.named(parts[1])) if (parts := self.filter(node)) else node


class LambdaMask(Respelling):
    def expression(self, node: ast.expr) -> ast.expr:
        if not (parts := self.filter(node)):
            return node
        for name in ast.walk(parts[1]):
            if isinstance(name, ast.Name) and name.id == ast.unparse(parts[0]):
                name.id = "rows"
        return code("{}.loc[lambda rows: {}]", *parts)


class Query(Respelling):
    def expression(self, node: ast.expr) -> ast.expr:
        if (parts := self.filter(node)) and (text := self.text(parts[1], ast.unparse(parts[0]))):
            return code("{}.query({})", parts[0], ast.Constant(ast.unparse(text)))
        return node

    def text(self, node: ast.expr, frame: str) -> ast.expr | None:
        match node:
            case ast.Constant(int() | float() | str()):
                return node
            case ast.Compare(left, [op], [right]) if (a := self.text(left, frame)) and (b := self.text(right, frame)):
                return ast.Compare(a, [op], [b])
            case ast.BinOp(left, ast.BitAnd() | ast.BitOr() as op, right):
                a, b = self.text(left, frame), self.text(right, frame)
                return a and b and ast.BoolOp(ast.And() if isinstance(op, ast.BitAnd) else ast.Or(), [a, b])
        column = self.column(node)
        return ast.Name(column[1]) if column and ast.unparse(column[0]) == frame and is_plain(column[1]) else None


class Flipped(Respelling):
    def expression(self, node: ast.expr) -> ast.expr:
        match node:
            case ast.Compare(left, [op], [right]) if self.is_mask(node) and type(op) in COMPARISONS:
                return ast.Compare(right, [COMPARISONS[type(op)][1]], [left])
        return node


class ComparingMethods(Respelling):
    def expression(self, node: ast.expr) -> ast.expr:
        match node:
            case ast.Compare(left, [op], [right]) if self.column(left) and type(op) in COMPARISONS:
                return code("{}." + COMPARISONS[type(op)][0] + "({})", left, right)
        return node


class OtherMerge(Respelling):
    def expression(self, node: ast.expr) -> ast.expr:
        match node:
            case ast.Call(ast.Attribute(ast.Name("pd"), "merge"), [left, *rest], keywords):
                return ast.Call(ast.Attribute(left, "merge"), rest, keywords)
            case ast.Call(ast.Attribute(left, "merge"), rest, keywords) if self.is_frame(left):
                return ast.Call(code("pd.merge"), [left, *rest], keywords)
        return node


class Keywords(Respelling):
    def expression(self, node: ast.expr) -> ast.expr:
        match node:
            case ast.Call(ast.Attribute(owner, name), [first], keywords):
                known = FIRST_PARAMETER if self.is_frame(owner) or self.column(owner) else {}
                if parameter := (PANDAS_PARAMETER if ast.unparse(owner) == "pd" else known).get(name):
                    return ast.Call(node.func, [], [ast.keyword(parameter, first), *keywords])
        return node


class Assign(Respelling):
    def step(self, node: ast.stmt) -> ast.stmt:
        match node:
            case ast.Assign([ast.Subscript(ast.Name(frame), ast.Constant(str(name)))], value):
                if frame in self.frames and is_plain(name):
                    return statement(f"{frame} = {frame}.assign({name}={ast.unparse(value)})")
        return node


class Store(Respelling):
    def step(self, node: ast.stmt) -> ast.stmt:
        match node:
            case ast.Assign([ast.Name(frame)], ast.Call(ast.Attribute(ast.Name(same), "assign"), [], [new])):
                if frame == same and new.arg and not isinstance(new.value, ast.Lambda | ast.Name):
                    return statement(f"{frame}[{new.arg!r}] = {ast.unparse(new.value)}")
        return node


class Statements(Respelling):
    def expression(self, node: ast.expr) -> ast.expr:
        match node:
            case ast.Attribute(ast.Call() | ast.Subscript() as frame, name) if self.is_frame(frame):
                return ast.Attribute(self.named(frame), name)
        return node


class Chain(Respelling):
    def script(self, source: str) -> str:
        body: list[ast.stmt] = []
        for step in ast.parse(LambdaMask().script(source)).body:
            match [*body[-1:], step]:
                case [ast.Assign([ast.Name(frame)], first), ast.Assign([ast.Name(same)], second)] if frame == same:
                    uses = sum(isinstance(part, ast.Name) and part.id == frame for part in ast.walk(second))
                    if uses == 1 and (text := ast.unparse(second)).startswith((frame + ".", frame + "[")):
                        body[-1] = statement(f"{frame} = ({ast.unparse(first)}){text.removeprefix(frame)}")
                        continue
            body.append(step)
        return "".join(ast.unparse(step) + "\n" for step in body)


def spellings(path: str) -> dict[str, str]:
    source = Path(path).read_text()
    plain = Respelling().script(source)
    others = {kind.__name__: kind().script(source) for kind in Respelling.__subclasses__()}
    return {"": plain} | {name: text for name, text in others.items() if text != plain}


json.dump({path: spellings(path) for path in sys.argv[1:]}, sys.stdout)
