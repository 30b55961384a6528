"""Writes pyarrow.parquet and polars.parquet, with pyarrow and Polars."""
from datetime import timedelta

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
