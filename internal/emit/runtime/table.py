"""Delayed partitions which, laid end to end, are the table that pandas would have.

Two things may differ, and only where the program does not ask to keep them: the order of the rows,
and labels that just number the rows.
"""

import functools
import itertools
import shutil
import weakref
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import dask
import numpy as np
import pandas as pd

from .aggregates import (
    COMBINERS,
    UNROUNDED,
    Aggregates,
    aggregate_partly,
    aggregate_rows,
    combine,
    only_columns,
    rounds,
    shrink,
    totals_for_mean,
)
from .engine import Engine
from .merges import Keys, merge_keys, merge_rows, merge_slice, most_matches, slice_starts
from .outputs import local_path
from .partitions import Frame, Indivisible, Note, agreed_template, conformed, conforms, joined_notes, stacked
from .ranges import PARCELS, SAMPLES_PER_RANGE, bounds_of, keys_of, listed, pack, sample_keys, unpack
from .shuffles import shuffle_on_disk
from .store import Store
from .writers import COMPRESSED, parquet_schema, stream_csv, stream_parquet

Function = Callable[..., Any]
# Columns that hold each row's place while a shuffle has it out of order.
PLACES = ["__place in order", "__other place in order"]
ROWS_PER_PARTITION = 2**32
# Measuring a merge costs a stage. It is skipped if the result cannot exceed so many times the size of a partition.
TOLERATED_GROWTH = 4


def make_meta(meta: Any) -> Frame:
    if isinstance(meta, dict):
        return pd.DataFrame({name: pd.Series(dtype=dtype) for name, dtype in meta.items()})
    return pd.Series(name=meta[0], dtype=meta[1]) if isinstance(meta, tuple) else meta


def numbered(part: Frame, number: int, starts: list[int] | None) -> Frame:
    start = starts[number] if starts else number * ROWS_PER_PARTITION
    part = part.copy(deep=False)
    part.index = pd.RangeIndex(start, start + len(part))
    return part


def with_places(part: pd.DataFrame, number: int, column: str) -> pd.DataFrame:
    return part.assign(**{column: number * ROWS_PER_PARTITION + np.arange(len(part), dtype="int64")})


def without_places(part: pd.DataFrame) -> pd.DataFrame:
    return part.drop(columns=[place for place in PLACES if place in part.columns])


def keeping_places(part: pd.DataFrame, function: Function, values: Sequence[Any], sees_labels: bool) -> pd.DataFrame:
    """Run a function that gives some of its rows back, and give each its place again."""
    rows = without_places(part)
    if not sees_labels:
        rows = rows.reset_index(drop=True)
    elif not rows.index.is_unique:
        raise Indivisible("its row labels repeat")
    result = function(rows, *values)
    kept = rows.index.get_indexer(result.index)
    return result.set_axis(part.index.take(kept)).assign(**{PLACES[0]: part[PLACES[0]].to_numpy()[kept]})


def sort_rows(part: pd.DataFrame, keys: list[Any], options: dict[str, Any]) -> pd.DataFrame:
    return part.sort_values(keys, **options)


def sort_without_ties(part: pd.DataFrame, keys: list[Any], options: dict[str, Any]) -> pd.DataFrame:
    if keys_of(part, keys).duplicated().any():
        raise Indivisible('all rows decide the order of ties; kind="stable" would lift this')
    return sort_rows(part, keys, options)


def pad(part: pd.DataFrame, columns: pd.Index) -> pd.DataFrame:
    return part.reindex(columns=columns)


def paired(tables: list["Table"], placed: bool) -> list[tuple[Any, ...]]:
    """The arguments for each partition, with its number if `placed`. A table of one partition goes with all."""
    count = max(table.npartitions for table in tables)
    parts = [table.parts * (count // table.npartitions) for table in tables]
    return list(zip(*parts, range(count)) if placed else zip(*parts))


class Table:
    def __init__(
        self, engine: Engine, key: str, build: Callable[[], list[Any]], count: int, size: float, meta: Frame
    ) -> None:
        self.engine, self.key, self.build = engine, key, build
        self.npartitions, self.size, self.meta = count, size, meta
        # A table that has been computed has a note on each partition.
        self.notes: list[Note] = []
        self.leases: list[Any] = []

    @functools.cached_property
    def parts(self) -> list[Any]:
        """A batch run never builds the partitions of the stages that it skips."""
        return self.build()

    @classmethod
    def of_parts(cls, engine: Engine, key: str, parts: list[Any], size: float, meta: Frame, *leases: Any) -> "Table":
        """`leases` are the stages and tables that the partitions come from, which must stay alive."""
        table = cls(engine, key, lambda: parts, len(parts), size, meta)
        table.leases = list(leases)
        return table

    @classmethod
    def staged(
        cls, engine: Engine, key: str, task: Any, inputs: Callable[[], list[tuple[Any, ...]]], padded: bool = False
    ) -> "Table":
        """Compute a stage, and give its partitions the dtypes of the whole table. May raise Indivisible."""
        parts, notes, lease = engine.stage(key, task, inputs)
        template = agreed_template(notes, padded)
        conform = dask.delayed(engine.task(conformed, template))
        parts = [part if conforms(note, template) else conform(part) for part, note in zip(parts, notes)]
        table = cls.of_parts(engine, key, parts, sum(note["bytes"] for note in notes), template, lease)
        table.notes = notes
        return table

    def __len__(self) -> int:
        if self.notes:
            return sum(note["rows"] for note in self.notes)
        return int(self.lazily(lambda part: pd.Series([len(part)]), []).measured().sum())

    # Steps on each partition

    def lazily(
        self,
        function: Function,
        values: Sequence[Any],
        meta: Any = None,
        other: "Table | None" = None,
        placed: bool = False,
    ) -> "Table":
        tables = [self] if other is None else [self, other]
        task, meta = self.engine.task(function, *values), self.meta if meta is None else make_meta(meta)

        def build() -> list[Any]:
            return list(itertools.starmap(dask.delayed(task), paired(tables, placed)))

        key = self.engine.key([table.key for table in tables], function, values)
        count = max(table.npartitions for table in tables)
        return Table(self.engine, key, build, count, sum(table.size for table in tables), meta)

    def attempt(
        self, function: Function, values: Sequence[Any], other: "Table | None" = None, placed: bool = False
    ) -> "Table":
        """Run a function on each partition now. May raise Indivisible."""
        tables = [self] if other is None else [self, other]
        key = self.engine.key([table.key for table in tables], function, values, "attempt")
        task = self.engine.task(function, *values)
        return Table.staged(self.engine, key, task, lambda: paired(tables, placed), padded=other is not None)

    def undivided(
        self, why: Exception, function: Function, values: Sequence[Any], other: "Table | None" = None
    ) -> "Table":
        self.engine.say(f"{self.engine.label} needs the whole table in memory, since {why}")
        return self.whole().lazily(function, values, other=other if other is None else other.whole()).split()

    def map_partitions(self, function: Function, *values: Any, meta: Any = None, settle: bool = False) -> "Table":
        """Run pandas code on each partition. With `settle`, the rows decide its dtypes, so they are compared."""
        if not settle or self.npartitions == 1:
            return self.lazily(function, values, meta)
        try:
            return self.attempt(function, values)
        except Indivisible as why:
            return self.undivided(why, function, values)

    def renumber(self, keep_labels: bool = False) -> "Table":
        """Number the rows from 0 with `keep_labels`, and else just so that no label repeats."""
        if self.npartitions == 1 or not keep_labels:
            return self.lazily(numbered, [None], placed=True)
        table = self.persist()
        starts = [0, *itertools.accumulate(note["rows"] for note in table.notes)]
        return table.lazily(numbered, [starts], placed=True)

    # Computing

    def persist(self) -> "Table":
        """Compute the table once, for all the steps that use it."""
        if self.notes:
            return self
        key = self.engine.key(self.key, "persist")
        try:
            return Table.staged(self.engine, key, None, lambda: [(part,) for part in self.parts])
        except Indivisible as why:  # a column is not of the kind that the plan gives it
            raise RuntimeError(f"{why}, which the plan did not foresee; --mode central can run it") from None

    def compute(self) -> Frame:
        """Gather the rows into one pandas table."""
        table = self.persist()
        self.engine.say_held(len(table), table.size)
        return table.measured()

    def measured(self) -> Frame:
        """Gather a few values from each partition."""
        with self.engine.aside():
            return stacked(self.engine.compute(self.persist().parts))

    def partitions(self) -> Iterator[Frame]:
        table = self.persist()
        for part in table.parts:
            yield from self.engine.compute([part])

    def whole(self) -> "Table":
        if self.npartitions == 1:
            return self
        part = dask.delayed(stacked)(self.parts)
        return Table.of_parts(self.engine, self.engine.key(self.key, "whole"), [part], self.size, self.meta, self)

    def in_order(self) -> "Table":
        """One partition, so that floats are added as pandas adds them."""
        self.engine.say_held(len(self), self.size, "; --allow rounding would add its floats by partitions")
        return self.whole()

    def packed(self, count: int) -> "Table":
        """Join neighbouring partitions of a computed table, so that about `count` are left."""
        if count * 2 > self.npartitions:
            return self
        ends = itertools.accumulate(note["bytes"] for note in self.notes)
        places = [int((end - note["bytes"] / 2) * count / (self.size + 1)) for end, note in zip(ends, self.notes)]
        runs = [[i for i, _ in run] for _, run in itertools.groupby(enumerate(places), lambda pair: pair[1])]
        parts = [dask.delayed(stacked)([self.parts[i] for i in run]) for run in runs]
        table = Table.of_parts(self.engine, self.engine.key(self.key, runs), parts, self.size, self.meta, self)
        table.notes = [joined_notes([self.notes[i] for i in run]) for run in runs]
        return table

    def split(self) -> "Table":
        """Cut a table of one partition into several."""
        table = self.persist()
        count = min(self.engine.partitions_for(table.size), len(table))
        if self.engine.store:  # each piece would load the whole file
            count = min(count, self.engine.threads)
        if count <= 1:
            return table
        ends = [len(table) * i // count for i in range(count + 1)]
        cut = dask.delayed(self.engine.task(lambda part, start, stop: part.iloc[start:stop].copy()))
        parts = [cut(table.parts[0], start, stop) for start, stop in itertools.pairwise(ends)]
        return Table.of_parts(self.engine, self.engine.key(table.key, "split"), parts, table.size, table.meta, table)

    def reduce(self, function: str) -> Any:
        """One value of a Series or, for "values", enough of them for isin."""
        if function == "count":
            return self.lazily(pd.notna, []).reduce("sum")
        table = self
        if self.engine.exact and self.npartitions > 1 and function not in UNROUNDED:
            table = self.persist()
            if rounds(function, table.meta.dtype):
                return table.in_order().reduce(function)
        if function == "mean" and self.npartitions > 1:
            try:
                totals = self.attempt(totals_for_mean, []).measured()
                return (
                    totals["sum"].sum(skipna=False) / totals["count"].sum() if totals["count"].any() else float("nan")
                )
            except Indivisible:
                pass
        if self.npartitions > 1 or function == "values":
            table = table.lazily(shrink, [function])
        values = table.measured() if function in ("sum", "min", "max", "any", "all") else table.compute()
        return values if function == "values" else getattr(values, function)()

    def any(self, test: Function, *values: Any) -> bool:
        def passes(part: Frame, test: Function, *values: Any) -> pd.Series:
            return pd.Series([len(part) > 0 and bool(test(part, *values).any())])

        return bool(self.lazily(passes, [test, *values], (None, "bool")).measured().any())

    # Shuffles

    @staticmethod
    def by_ranges(sides: list[tuple["Table", list[Any]]], count: int, order: dict[str, Any]) -> list["Table"]:
        """Shuffle computed tables into the same ranges of their keys. May raise Indivisible."""
        stride = max(sum(len(table) for table, _ in sides) // (count * SAMPLES_PER_RANGE), 1)
        with sides[0][0].engine.aside():
            samples = [table.attempt(sample_keys, [keys, stride]).measured() for table, keys in sides]
        bounds = bounds_of(samples, count, order)
        return [table.shuffled(keys, bounds, order) if len(bounds) else table.whole() for table, keys in sides]

    def shuffled(self, keys: list[Any], bounds: pd.DataFrame, order: dict[str, Any]) -> "Table":
        parcels = self.lazily(pack, [keys, bounds, order], PARCELS, placed=True)
        task, meta, count = self.engine.task(unpack), self.meta, len(bounds) + 1

        def by_dask() -> list[Any]:
            import dask.dataframe as dd  # it takes as long to import as pandas does

            # Dask's peer-to-peer shuffle waits for ever once a disk is full.
            method = "tasks" if self.engine.client else "disk"
            with dask.config.set({"dataframe.convert-string": False}):
                frame = dd.from_delayed(parcels.parts, meta=PARCELS, verify_meta=False)
                dealt = frame.set_index("to", divisions=[*range(count), count - 1], shuffle_method=method)
                return list(map(dask.delayed(task), dealt.to_delayed()))

        def in_store(store: Store) -> list[Any]:
            folder = store.scratch()
            weakref.finalize(parcels, shutil.rmtree, folder, ignore_errors=True)  # once no later step can need it
            return shuffle_on_disk(self.engine, self.parts, self.size, folder, keys, bounds, order)

        build = functools.partial(in_store, self.engine.store) if self.engine.store else by_dask
        return Table(self.engine, parcels.key, build, count, self.size, meta)

    def map_groups(
        self, keys: list[Any], function: Function, *values: Any, meta: Any, observed: bool = False, costly: bool = False
    ) -> "Table":
        """Run pandas code on partitions that hold whole groups. The groups come out in the order of their keys."""
        table = self if self.npartitions == 1 else self.persist()
        count = self.engine.partitions_for(table.size, costly)
        if table.npartitions == 1 or count == 1:
            return table.whole().lazily(function, values, meta)
        try:
            if not observed and "category" in map(str, keys_of(table.meta, keys).dtypes):
                raise Indivisible("a category with no rows may be a group too; observed=True would lift this")
            return Table.by_ranges([(table, keys)], count, {})[0].attempt(function, values)
        except Indivisible as why:
            return table.undivided(why, function, values)

    def map_within_groups(
        self,
        keys: list[Any] | None,
        function: Function,
        *values: Any,
        meta: Any = None,
        keep_order: bool = False,
        udf: bool = False,
    ) -> "Table":
        """Run pandas code that keeps or changes each row by the others of its group. No keys means all columns."""
        table = self if self.npartitions == 1 else self.persist()
        count = self.engine.partitions_for(table.size, udf)
        if table.npartitions == 1 or count == 1:
            return table.whole().lazily(function, values, meta)
        try:
            (groups,) = Table.by_ranges([(table.placed(PLACES[0], True), keys or list(table.meta.columns))], count, {})
            result = groups.attempt(keeping_places, [function, values, udf])
        except Indivisible as why:
            return table.undivided(why, function, values)
        return (result.sort_values(PLACES[:1], kind="stable") if keep_order else result).lazily(
            without_places, [], table.meta if meta is None else meta
        )

    def placed(self, column: str, same_rows: bool = False) -> "Table":
        table = self.lazily(with_places, [column], placed=True)
        table.notes = self.notes if same_rows else []
        return table

    def sort_values(self, keys: Any, **options: Any) -> "Table":
        keys = listed(keys)
        table = self if self.npartitions == 1 else self.persist()
        count = self.engine.partitions_for(table.size, costly=False)
        if table.npartitions == 1 or count == 1:
            return table.whole().lazily(sort_rows, [keys, options])
        order = {name: value for name, value in options.items() if name != "kind"}
        try:
            (ranges,) = Table.by_ranges([(table, keys)], count, order)
            if len(keys) > 1 or "kind" in options:
                return ranges.lazily(sort_rows, [keys, options])
            return ranges.attempt(sort_without_ties, [keys, options])
        except Indivisible as why:
            return table.undivided(why, sort_rows, [keys, options])

    def aggregate(
        self, keys: Any, outputs: Aggregates, keep_labels: bool = False, keep_levels: bool = False, **options: Any
    ) -> "Table":
        """groupby(keys, **options).agg(**outputs), with partial aggregates where they exist.

        The levels of its labels list the keys of rows that are in no group too. `keep_levels` keeps them all.
        """
        keys = listed(keys)
        meta = dict.fromkeys([*([] if options.get("as_index", True) else keys), *outputs], object)
        rows = table = self.ready_to_add(keys, outputs) if self.engine.exact else self
        function = aggregate_rows
        if rows.npartitions > 1 and all(name in COMBINERS for _, name in outputs.values()):
            try:
                dropna = options.get("dropna", True) and not keep_levels
                table, function = rows.attempt(aggregate_partly, [keys, outputs, dropna]), combine
            except Indivisible:
                pass
        if function is combine and len(table) == 0:
            table, function = rows.lazily(lambda part: part.iloc[:1], []).whole(), aggregate_rows
        if (keep_levels or not options.get("sort", True)) and table.npartitions > 1:
            if function is not combine:
                self.engine.say(f"{self.engine.label} needs the whole table in memory, since all rows order the groups")
            table = table.whole()
        groups = table.map_groups(
            keys, function, keys, outputs, options, meta=meta, observed=options.get("observed", False)
        )
        return groups if options.get("as_index", True) else groups.renumber(keep_labels)

    def ready_to_add(self, keys: list[Any], outputs: Aggregates) -> "Table":
        """The table as aggregates need it to keep their last digits, which its dtypes decide."""
        if self.npartitions == 1 or {name for _, name in outputs.values()} <= UNROUNDED:
            return self
        table = self.lazily(only_columns, [keys + [column for column, _ in outputs.values()]]).persist()
        inexact = any(rounds(name, table.meta[column].dtype) for column, name in outputs.values())
        return table.in_order() if inexact else table

    def merge(
        self, right: "Table", keep_order: bool = False, keep_labels: bool = False, settle: bool = False, **options: Any
    ) -> "Table":
        """DataFrame.merge. A side that proves small is broadcast, and else both are shuffled."""
        how, on_index = options.get("how", "inner"), "right_index" in options
        sides = [side.persist() if side.npartitions == 1 else side for side in (self, right)]
        allowed = {"left": [1], "right": [0], "outer": []}.get(how, [1, 0])
        small = self.small_side(sides, allowed, how == "cross" or on_index)
        if small is None:
            sides = [side.persist() for side in sides]
        count = self.engine.partitions_for(sum(side.size for side in sides), costly=False)
        keys, leading = merge_keys(sides[0].meta, sides[1].meta, options), int(how == "right")
        if all(side.npartitions == 1 for side in sides) or (small is None and count == 1):
            sides, small = [side.whole() for side in sides], 1 - leading
        cut = leading if small is None else 1 - small
        places = PLACES[: 2 if how in ("inner", "cross") else 1] if keep_order else []
        size, starts = sum(side.size for side in sides), None
        if small is not None:
            sides[cut], size = sides[cut].beside(sides[small], keys[small])
            if not sides[cut].tolerates(size):
                starts = Table.slices(sides, cut, keys, how)
                size = len(starts or sides[cut].notes) * self.engine.slice_bytes
            if starts is None and sides[cut].npartitions == 1:
                return Table.merged(sides, cut, None, options, settle=False)
        pair = list(sides)
        for side, place in zip([leading, 1 - leading], places):
            pair[side] = pair[side].placed(place, same_rows=small is None)
        try:
            if small is None:
                pair = Table.by_ranges(list(zip(pair, keys)), count, {})
                # Measuring reads them once more, and only a batch run has them on disk.
                pair = pair if self.engine.store else [side.persist() for side in pair]
                starts = Table.slices(pair, cut, keys, how)
                size = len(starts) * self.engine.slice_bytes if starts else size
            joined = Table.merged(pair, cut, starts, options, settle)
        except Indivisible as why:
            return sides[0].undivided(why, merge_rows, [options], sides[1])
        joined.size = joined.size if settle else size
        if places and small == 1 - leading:
            joined = joined.lazily(sort_rows, [places, {"kind": "stable"}]).lazily(without_places, [])
        elif places:
            joined = joined.sort_values(places, kind="stable").lazily(without_places, [])
        return joined if on_index else joined.renumber(keep_labels)

    @staticmethod
    def merged(
        pair: list["Table"], cut: int, starts: list[int] | None, options: dict[str, Any], settle: bool
    ) -> "Table":
        """Merge each pair of partitions, or each slice of one side. With `settle` it may raise Indivisible."""
        function, values = (merge_slice, [starts, cut, options]) if starts else (merge_rows, [options])
        if starts:
            pair = [side.repeated(starts) if i == cut or side.npartitions > 1 else side for i, side in enumerate(pair)]
        if settle:
            return pair[0].attempt(function, values, pair[1], placed=bool(starts))
        meta = dict.fromkeys([*pair[0].meta.columns, *pair[1].meta.columns], object)
        return pair[0].lazily(function, values, meta, pair[1], placed=bool(starts))

    def beside(self, small: "Table", keys: Keys) -> tuple["Table", float]:
        """This table as it is best merged with a broadcast one, and a bound on the size of the result."""
        matches, length = small.lazily(most_matches, [keys]).measured()

        def bound(table: Table) -> float:
            rows = len(table) if table.notes else table.size / (8 * max(len(table.meta.columns), 1))
            return float(max(matches, 1) * (table.size + rows * small.size / max(length, 1)))

        table = self
        # Each partition hashes the keys of the small side again, so those that a filter has thinned are joined.
        if not self.tolerates(bound(self)) or (small.size * 4 > self.engine.partition_bytes and self.npartitions > 2):
            table = self.persist()
        if table.notes:
            table = table.packed(self.engine.partitions_for(bound(table), costly=table.size > small.size))
        return table, bound(table)

    def tolerates(self, size: float) -> bool:
        return size <= TOLERATED_GROWTH * self.engine.slice_bytes * self.npartitions

    @staticmethod
    def slices(sides: list["Table"], cut: int, keys: list[Keys], how: str) -> list[int] | None:
        """Where to cut the partitions of one side, or None if their results are small enough."""
        values = [[keys[cut], keys[1 - cut]], how != "inner", sides[cut].engine.slice_bytes]
        starts = sides[cut].lazily(slice_starts, values, (None, "int64"), sides[1 - cut]).measured()
        return starts.tolist() if starts.any() else None

    def repeated(self, starts: list[int]) -> "Table":
        """Each partition once for each of its slices."""
        parts = self.parts
        parts = [parts[count - 1] for count in itertools.accumulate(int(start == 0) for start in starts)]
        return Table.of_parts(self.engine, self.engine.key(self.key, starts), parts, self.size, self.meta, self)

    def small_side(self, sides: list["Table"], allowed: list[int], must: bool) -> int | None:
        """Find a side to broadcast, computing those that may be one, and put it in one partition."""
        allowed = sorted(allowed, key=lambda side: (sides[side].npartitions > 1, sides[side].size))
        for side in allowed:
            if sides[side].npartitions > 1:
                sides[side] = sides[side].persist()
            if sides[side].npartitions == 1 or sides[side].size <= self.engine.partition_bytes or must:
                sides[side] = sides[side].whole()
                return side
        return None

    def concat(self, *others: "Table") -> "Table":
        tables = [table.persist() for table in (self, *others)]
        key, size = self.engine.key([table.key for table in tables], "concat"), sum(table.size for table in tables)
        templates, parts = [table.meta for table in tables], [part for table in tables for part in table.parts]
        if all(conforms({"template": template}, templates[0]) for template in templates):
            return Table.of_parts(self.engine, key, parts, size, templates[0], tables)
        try:
            if not all(len(table) and table.meta.ndim == 2 for table in tables):
                raise Indivisible("its tables differ in their dtypes")
            found: dict[Any, set[str]] = {}
            for template in templates:
                for name, dtype in template.dtypes.items():
                    found.setdefault(name, set()).add(str(dtype))
            if any(len(dtypes) > 1 and dtypes != {"int64", "float64"} for dtypes in found.values()):
                raise Indivisible("its tables differ in their dtypes")
            task = self.engine.task(pad, pd.Index(list(found)))
            return Table.staged(self.engine, key, task, lambda: [(part,) for part in parts], padded=True)
        except Indivisible as why:
            self.engine.say(f"{self.engine.label} needs the whole table in memory, since {why}")
            part = dask.delayed(pd.concat)([table.whole().parts[0] for table in tables])
            return Table.of_parts(self.engine, key, [part], size, templates[0], tables).split()

    # Sinks, which write one file as pandas does, holding one partition at a time

    def to_csv(self, path: Any, **options: Any) -> None:
        table, file = self.persist(), local_path(path)
        if table.npartitions == 1:
            table.measured().to_csv(path, **options)
        elif not file or file.lower().endswith(COMPRESSED) or "compression" in options:
            table.compute().to_csv(path, **options)
        else:
            stream_csv(table.partitions(), table.meta, file, options)

    def to_parquet(self, path: Any, **options: Any) -> None:
        table, file, schema = self.persist(), local_path(path), None
        if table.npartitions > 1 and file and set(options) <= {"index", "compression"}:
            schema = parquet_schema(table.notes, table.meta, options.get("index"))
        if file is None or schema is None:
            table.compute().to_parquet(path, **options)
        else:
            stream_parquet(table.partitions(), schema, file, options.get("compression", "snappy"))
