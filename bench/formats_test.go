package bench

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

var (
	// events has 15 fields, two of them objects and one a list, in about 360 bytes a line.
	events = form{"events.jsonl", "", func(random *rand.Rand) func(int) string {
		s := shop{random}
		return func(id int) string {
			tags, buyer := make([]string, s.IntN(4)), s.IntN(1e6)
			for i := range tags {
				tags[i] = `"` + s.word() + `"`
			}
			return fmt.Sprintf(`{"id":%d,"ts":%q,"kind":%q,"buyer":{"id":%d,"name":"user%[4]d","plan":%q},"session":"s%016x","city":%q,`+
				`"geo":{"lat":%.5f,"lon":%.5f},"url":"https://shop.example.com/%s/%d","tags":[%s],"qty":%d,"price":%.2f,"amount":%d,"coupon":%s,"note":%q,"paid":%t}`+"\n",
				id, s.time(id), s.word(), buyer, s.word(), s.Uint64(), s.city(), 180*s.Float64()-90, 360*s.Float64()-180, s.word(), s.IntN(5000),
				strings.Join(tags, ","), 1+s.IntN(9), 500*s.Float64(), s.IntN(1e4), []string{`"SAVE10"`, "null"}[min(s.IntN(4), 1)], s.note(), s.IntN(4) > 0)
		}
	}}
	// orders has ten columns, with a time, a float and a bool, in about 90 bytes a line.
	orders = form{"orders.csv", "id,ts,buyer,city,product,qty,price,amount,paid,note\n", func(random *rand.Rand) func(int) string {
		s := shop{random}
		return func(id int) string {
			note := s.note()
			if strings.ContainsAny(note, `",`) {
				note = `"` + strings.ReplaceAll(note, `"`, `""`) + `"`
			}
			return fmt.Sprintf("%d,%s,user%d,%s,SKU-%04d,%d,%.2f,%d,%t,%s\n",
				id, s.time(id), s.IntN(1e6), s.city(), s.IntN(5000), 1+s.IntN(9), 500*s.Float64(), s.IntN(1e4), s.IntN(4) > 0, note)
		}
	}}
)

func (f form) gzipped() form {
	f.name += ".gz"
	return f
}

// A shop makes the values of events and orders.
type shop struct{ *rand.Rand }

var colours = strings.Fields("amber beige cobalt denim ebony fuchsia green hazel indigo jade khaki lilac maroon navy olive purple quartz russet silver teal")

func (s shop) word() string { return colours[s.IntN(len(colours))] }

// city is one of 400, and one in 20 is not ASCII.
func (s shop) city() string {
	if first, second := s.word(), s.word(); first != colours[0] {
		return first + second[:3]
	}
	return "Köln " + s.word()
}

// note has a comma in one of 10, and quotes in one of 50.
func (s shop) note() string {
	switch n := s.IntN(50); {
	case n == 0:
		return fmt.Sprintf("%s %q", s.word(), s.word())
	case n <= 5:
		return s.word() + ", " + s.word()
	}
	return s.word() + " " + s.word() + " " + s.word()
}

func (s shop) time(id int) string {
	return time.Date(2026, 1, 1, 0, 0, 3*id+s.IntN(3), 0, time.UTC).Format(time.RFC3339)
}

func paidByCity(name string, f form, duckdb, polars string) wholeJob {
	return sumByCity(name, f, duckdb, polars, "amount", "c('amount')")
}

func sumByCity(name string, f form, duckdb, polars, sql, expression string) wholeJob {
	return wholeJob{
		name: name, form: f, program: "formats", ours: []string{"ours"},
		duckdb: "COPY (SELECT city, sum(" + sql + ") FROM " + duckdb + "(IN) WHERE paid GROUP BY city) TO OUT (HEADER false)",
		polars: "pl." + polars + "(IN).filter(c('paid')).group_by('city').agg((" + expression + ").sum())" +
			".collect(engine='streaming').write_csv(OUT, include_header=False)",
	}
}

func converting(name, output, duckdb, polars string) wholeJob {
	return wholeJob{
		name: name, form: orders, program: "formats", ours: []string{"ours"}, output: output, ordered: true, duckdb: duckdb,
		polars: "pl.scan_csv(IN, schema_overrides={'ts': pl.Datetime('us', 'UTC')})" + polars, // since we parse the times too
	}
}

var formatJobs = []wholeJob{
	paidByCity("JSONFew", events, "read_ndjson", "scan_ndjson"),
	sumByCity("JSONAll", events, "read_ndjson", "scan_ndjson",
		"second(ts) + len(tags) + strlen(kind) + strlen(buyer.name) + strlen(buyer.plan) + strlen(session) + strlen(url) + strlen(note)"+
			" + coalesce(strlen(coupon), 0) + (geo.lat + price > geo.lon)::bigint + id + buyer.id + qty + amount",
		"c('id') + c('buyer').struct['id'] + c('qty') + c('amount') + c('ts').str.to_datetime('%Y-%m-%dT%H:%M:%SZ').dt.second() + c('tags').list.len()"+
			" + sum(e.str.len_bytes().fill_null(0) for e in (c('kind'), c('buyer').struct['name'], c('buyer').struct['plan'], c('session'), c('url'), c('note'), c('coupon')))"+
			" + (c('geo').struct['lat'] + c('price') > c('geo').struct['lon']).cast(int)"),
	paidByCity("GzipCSV", orders.gzipped(), "read_csv", "scan_csv").also("ours-klauspost"),
	paidByCity("GzipJSON", events.gzipped(), "read_ndjson", "scan_ndjson").also("ours-klauspost"),
	converting("CSVToCSV", "out.csv", "COPY (SELECT id, ts, buyer, city, price, qty*amount AS total, note FROM read_csv(IN) WHERE paid) TO OUT",
		".filter(c('paid')).select('id', 'ts', 'buyer', 'city', 'price', total=c('qty')*c('amount'), note='note').sink_csv(OUT)"),
	converting("CSVToJSON", "out.jsonl", "COPY (FROM read_csv(IN)) TO OUT (FORMAT json)", ".sink_ndjson(OUT)"),
	converting("CSVToGzip", "out.csv.gz", "COPY (FROM read_csv(IN)) TO OUT (COMPRESSION gzip)", ".sink_csv(OUT, compression='gzip')"),
}
