"""Writes pyarrow.parquet, polars.parquet and polars-statistics.parquet, with pyarrow and Polars."""
from datetime import timedelta
from decimal import Decimal

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

wait, ms = timedelta(minutes=90), pa.duration("ms")
columns = {
    "kind": pa.array(["a"]).dictionary_encode(),
    "map": pa.array([[("k", wait)]], pa.map_(pa.string(), ms)),
    "group": pa.array([{"n": 7, "waits": [wait]}], pa.struct([("n", pa.int64()), ("waits", pa.list_(pa.duration("s")))])),
    **{unit: pa.array([wait], pa.duration(unit)) for unit in ("s", "ms", "us", "ns")},
    "long": pa.array([timedelta(days=300 * 365)], ms),
    "halves": pa.array([[1.5, -65504.0, 2.0**-24, float("-inf")]], pa.list_(pa.float16())),
}
pq.write_table(pa.table(columns), "pyarrow.parquet", write_statistics=False)

units = {unit: pl.Series([wait], dtype=pl.Duration(unit)) for unit in ("ms", "us", "ns")}
pl.DataFrame({"kind": pl.Series(["a"], dtype=pl.Categorical), "group": [{"n": 7, "waits": [wait]}], **units}).write_parquet("polars.parquet")

# Polars 1.44.2 gets the statistics of all but id wrong, since each has several pages.
ids = range(100)
pl.DataFrame({
    "id": ids,
    "decimal": pl.Series([Decimal(i - 10) for i in ids], dtype=pl.Decimal(38, 2)),
    "float": [float(i or "nan") for i in ids],
    "half": [None if i < 50 else f"{i:04}" for i in ids],
}).write_parquet("polars-statistics.parquet", data_page_size=400)
