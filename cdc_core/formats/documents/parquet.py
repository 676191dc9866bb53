"""The rows of a Parquet file as JSON records, so that nested columns and mentions read as they do there."""

from collections.abc import Iterator
from typing import Any, BinaryIO

import msgspec

from cdc_core.errors import InputError
from cdc_core.formats.files import LineError

_BATCH_ROWS = 2_000


def parquet_records(stored: BinaryIO, name: str) -> Iterator[tuple[int, str]]:
    """Each with its row's number, from 1."""
    import pyarrow as pa
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(stored)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{name} is damaged or not a Parquet file ({error}). Copy it again.") from None

    def plain(column: Any) -> Any:
        if pa.types.is_timestamp(column.type):  # Python's times have no nanoseconds
            return column.cast(pa.timestamp("us", column.type.tz), safe=False)
        if pa.types.is_binary(column.type) or pa.types.is_large_binary(column.type):
            # Older writers do not mark text as text.
            return [None if each is None else each.decode(errors="replace") for each in column.to_pylist()]
        return column

    def rows() -> Iterator[tuple[int, str]]:
        number, encode = 0, msgspec.json.Encoder(enc_hook=str).encode
        try:
            for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
                for row in pa.table(list(map(plain, batch.columns)), batch.schema.names).to_pylist():
                    number += 1
                    yield number, encode(row).decode()
        except (pa.ArrowException, OSError, OverflowError, ValueError) as error:
            raise LineError(name, number + 1, f"The file is damaged here ({error}). Copy it again.") from None

    return rows()
