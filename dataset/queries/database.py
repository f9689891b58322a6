"""A DuckDB database in memory, of bounded size."""

import shutil
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from importlib.resources import files
from typing import Any, Self

import duckdb
import pyarrow as pa

Row = dict[str, Any]

_LEAST_MEMORY = 320_000_000
_BYTES_PER_LINK = 32
_THREADS = 4  # each one takes its share of the memory


class Database:
    """Runs SQL with named parameters. A parameter that is an Arrow table stands as a table."""

    def __init__(self, links: int) -> None:
        spill = tempfile.mkdtemp(prefix="linkroles-")  # used only if the memory runs short
        weakref.finalize(self, shutil.rmtree, spill, ignore_errors=True)
        self._connection = duckdb.connect(
            config={
                "memory_limit": f"{max(_LEAST_MEMORY, _BYTES_PER_LINK * links)}B",
                "threads": min(_THREADS, pa.cpu_count()),
                "temp_directory": spill,
                "autoinstall_known_extensions": False,
            }
        )
        self._connection.execute("SET enable_progress_bar = false")

    def run_file(self, package: str, name: str) -> None:
        """Run the statements of an SQL file that a package holds."""
        self._connection.execute(files(package).joinpath(name).read_text("utf-8"))

    def run(self, sql: str, **parameters: object) -> pa.Table:
        """Run a statement and return its result."""
        tables = {name: one for name, one in parameters.items() if isinstance(one, pa.Table)}
        values = {name: one for name, one in parameters.items() if name not in tables}
        for name, table in tables.items():
            self._connection.register(name, table)
        try:
            result = self._connection.sql(sql, params=values)
            return pa.table({}) if result is None else result.to_arrow_table()
        finally:
            for name in tables:
                self._connection.unregister(name)

    def rows(self, sql: str, **parameters: object) -> list[Row]:
        """The rows of a query, each by column name."""
        return list(self.run(sql, **parameters).to_pylist())

    def value(self, sql: str, **parameters: object) -> Any:
        """The first cell of a query, or None if it has no row."""
        result = self.run(sql, **parameters)
        return result[0][0].as_py() if len(result) else None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Other connections see all of the block's changes, or none."""
        self._connection.begin()
        try:
            yield
        except BaseException:
            self._connection.rollback()
            raise
        self._connection.commit()

    def for_thread(self) -> Self:
        """The same data through a connection of its own, which another thread may use."""
        other = copy(self)
        other._connection = self._connection.cursor()
        other.run(f"USE {self.value('SELECT current_database()')}")
        return other

    def close(self) -> None:
        """Give back the memory."""
        self._connection.close()
