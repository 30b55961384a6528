package bench

import (
	"fmt"
	"math/rand/v2"
	"time"
)

// clicks has five a second, each up to a minute late, in about 130 bytes a line. A visit has ten clicks on average, and its user comes back.
var clicks = form{"clicks.jsonl", "", func(random *rand.Rand) func(int) string {
	s := shop{random}
	return func(id int) string {
		at := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(200*id-s.IntN(60_000)) * time.Millisecond)
		return fmt.Sprintf(`{"id":%d,"ts":%q,"buyer":"user%d","page":"/%s","city":%q,"note":%q}`+"\n",
			id, at.Format("2006-01-02T15:04:05.000Z"), (id/10+s.IntN(1000))%50_000, s.word(), s.city(), s.note())
	}
}}

var timeJobs = []wholeJob{{
	name: "Sessions", form: clicks, program: "times", ours: []string{"ours"},
	duckdb: `COPY (
		WITH marked AS (
			SELECT buyer, ts, coalesce(ts - lag(ts) OVER (PARTITION BY buyer ORDER BY ts) >= interval 30 minute, true) AS starts
			FROM read_ndjson(IN, columns = {buyer: 'varchar', ts: 'timestamp'})),
		numbered AS (SELECT buyer, ts, sum(starts::int) OVER (PARTITION BY buyer ORDER BY ts) AS visit FROM marked)
		SELECT buyer AS Buyer, epoch_ms(min(ts)) AS Start, epoch_ms(max(ts) + interval 30 minute) AS "End", count(*) AS Clicks
		FROM numbered GROUP BY buyer, visit
	) TO OUT`,
}, {
	// DuckDB counts each ten seconds first, which is faster than giving each click to six windows as we do.
	name: "SlidingCount", form: clicks, program: "times", ours: []string{"ours"}, ordered: true,
	duckdb: `COPY (
		WITH steps AS (SELECT epoch_ms(ts) // 10000 AS step, count(*) AS n FROM read_ndjson(IN, columns = {ts: 'timestamp'}) GROUP BY ALL)
		SELECT (step - back) * 10000 AS Start, Start + 60000 AS "End", sum(n) AS Clicks FROM steps, range(6) AS t(back) GROUP BY Start ORDER BY Start
	) TO OUT`,
}}
