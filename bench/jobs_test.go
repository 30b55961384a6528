package bench

// DuckDB's sort is not stable, so the ids, which rise through the file, break its ties.
const duckSort = "SET memory_limit='128MiB'; SET temp_directory=TEMP; COPY (SELECT * FROM read_csv(IN) ORDER BY "

var csvJobs = []wholeJob{
	{
		name: "City", form: plainCSV, ours: []string{"ours", "ours-measured", "ours-checked", "ours-rows", "encoding-csv"},
		duckdb: "COPY (SELECT city, sum(amount) FROM read_csv(IN) GROUP BY city) TO OUT (HEADER false)",
		polars: "pl.scan_csv(IN).group_by('city').agg(pl.col('amount').sum()).collect(engine='streaming').write_csv(OUT, include_header=False)",
	},
	{
		name: "Stations", form: temperatures, ours: []string{"ours", "encoding-csv"},
		duckdb: "COPY (SELECT station, min(temp), avg(temp), max(temp) FROM read_csv(IN) GROUP BY station) TO OUT (HEADER false)",
		polars: "t = pl.col('temp'); pl.scan_csv(IN, separator=';').group_by('station').agg(a=t.min(), b=t.mean(), c=t.max())" +
			".collect(engine='streaming').write_csv(OUT, include_header=False)",
	},
	{
		name: "ManyKeys", form: manyKeys, ours: []string{"ours", "encoding-csv"},
		duckdb: "COPY (SELECT id3, sum(v1), avg(v3) FROM read_csv(IN) GROUP BY id3) TO OUT (HEADER false)",
		polars: "pl.scan_csv(IN).group_by('id3').agg(pl.col('v1').sum(), pl.col('v3').mean())" +
			".collect(engine='streaming').write_csv(OUT, include_header=False)",
	},
	{
		name: "Filter", form: plainCSV, ours: []string{"ours", "encoding-csv"}, ordered: true,
		duckdb: "COPY (SELECT * FROM read_csv(IN) WHERE amount >= 5000) TO OUT",
		polars: "pl.scan_csv(IN).filter(pl.col('amount') >= 5000).sink_csv(OUT)",
	},
	{
		name: "SortText", form: plainCSV, ours: []string{"ours"}, ordered: true, sort: "-k4,4",
		duckdb: duckSort + `"user", id) TO OUT`,
	},
	{
		name: "SortInt", form: plainCSV, ours: []string{"ours"}, ordered: true, sort: "-k6,6n",
		duckdb: duckSort + "amount, id) TO OUT",
	},
	{name: "Nested", form: plainCSV, ours: []string{"ours-serial", "ours-2workers", "ours-16workers", "ours-64workers"}},
	{
		name: "JoinOneKey", form: plainCSV, ours: []string{"ours"}, ordered: true,
		duckdb: "COPY (SELECT * FROM read_csv(IN)) TO OUT", // which only gives the answer: this job is for its memory
	},
}
