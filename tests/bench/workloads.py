"""The questions that logmill and its peers are timed on. Each prints its top ten rows."""
from dataclasses import dataclass
from pathlib import Path

PEERS = ["duckdb", "polars", "clickhouse", "ripgrep"]

ACCESS = "ip ident user day zone request status bytes referer ua".split()
REGEX = r'^(\S+) \S+ \S+ \[[^\]]+\] "[^"]*" \d{3} (\d+|-)'
GREEDY = r'^(.*) - - \[.*\] ".*" \d{3} (\d+|-) .*'


def csv(columns: list[str], options: str) -> str:
    typed = ",".join(f"{name}:'VARCHAR'" for name in columns)
    return f"read_csv('FILE',columns={{{typed}}},header=false,auto_detect=false,ignore_errors=true,{options})"


def numbered(count: int) -> list[str]:
    return [f"c{i}" for i in range(1, count + 1)]


def scan(columns: list[str], options: str) -> str:
    return f"pl.scan_csv('FILE',has_header=False,schema=dict.fromkeys({columns},pl.String),{options})"


def split(delimiter: str, count: int, source: str = "file('FILE',LineAsString)", text: str = "line") -> str:
    """ClickHouse is fastest on lines that it cuts itself."""
    return f"(select splitByChar('{delimiter}',{text},{count}) a from {source} where length(a)>={count})"


DUCK_ACCESS = csv(ACCESS, "delim=' ',quote='\"'")
DUCK_LINES = csv(["line"], "delim=chr(1),quote=''")
POLARS_ACCESS = scan(ACCESS, "separator=' '") + ".drop_nulls('status')"
POLARS_LINES = scan(["line"], "separator=chr(1),quote_char=None")
HOUSE_ACCESS = split(" ", 10)
HOUSE_LINES = "file('FILE',LineAsString)"
HOUSE_PATH = "cutQueryString(a[7])"
TSV = "separator='\t',quote_char=None"
COUNT = ".group_by('k').agg(v=pl.len())"
BYTES = ".agg(v=pl.col('bytes').cast(pl.Int64,strict=False).sum())"
DUCK_PATH = "split_part(split_part(request,' ',2),'?',1)"
POLARS_PATH = "pl.col('request').str.split(' ').list.get(1).str.split('?').list.first()"


@dataclass
class Workload:
    """One question in each tool's language. The peers name the key k and the value v, and read FILE."""

    kind: str
    logmill: list[str]
    duckdb: str = ""
    polars: str = ""
    clickhouse: str = ""
    ripgrep: str = ""
    divided_by: int = 1  # for one that is slow in every peer

    def logmill_command(self, binary: str, file: Path) -> list[str]:
        return [binary, *self.logmill, "--top", "10", str(file)]

    def peer_command(self, peer: str, file: Path) -> list[str] | None:
        text = getattr(self, peer).replace("FILE", str(file / "*" if file.is_dir() else file))
        top_ten = text + " order by v desc, k limit 10"
        frame = text + ".sort(['v','k'],descending=[True,False]).head(10).collect(engine='streaming')"
        return {
            "duckdb": ["duckdb", "-noheader", "-list", "-separator", "\t", "-c",
                       top_ten.replace("chr(9)", "'\t'").replace("chr(1)", "'\1'").replace("chr(0)", "''")],
            "polars": ["python3", "-c", f"import polars as pl\nfor k,v in {frame}.rows(): print(k,v,sep='\t')"],
            "clickhouse": ["node", "-e", "process.stdout.write(require('chdb').query(process.argv[1],'TSVRaw'))",
                           top_ten],
            "ripgrep": ["rg", "-c", text, str(file)],
        }[peer] if text else None


def by_regex(pattern: str, divided_by: int = 1) -> Workload:
    named = pattern.replace("^(", "^(?P<ip>").replace("(\\d+", "(?P<n>\\d+")
    doubled = pattern.replace("\\", "\\\\")
    return Workload(
        "access", ["query", "--regex", named, "--by", "ip", "--agg", "sum(n)"],
        "select g.ip k, coalesce(sum(try_cast(g.n as bigint)),0) v from (select"
        f" regexp_extract(line,'{pattern}',['ip','n']) g from {DUCK_LINES}) where g.ip<>'' group by 1",
        POLARS_LINES + f".select(pl.col('line').str.extract_groups({pattern!r})).unnest('line')"
        ".rename({'1':'k','2':'bytes'}).drop_nulls('k').group_by('k')" + BYTES,
        f"select g[1] k, sum(toUInt64OrZero(g[2])) v from (select extractGroups(line,'{doubled}') g"
        f" from {HOUSE_LINES}) where k<>'' group by k", divided_by=divided_by)


RESPSIZE = (
    f"select ip k, coalesce(sum(try_cast(bytes as bigint)),0) v from {DUCK_ACCESS} group by 1",
    POLARS_ACCESS + ".group_by(k='ip')" + BYTES,
    f"select a[1] k, sum(toUInt64OrZero(a[10])) v from {HOUSE_ACCESS} group by k",
)


def of_series(aggregate: str, sql_aggregate: str, window: str) -> Workload:
    """An aggregate for each client of a window function, which SQL calls v. In the window, t is the time in seconds."""
    times = f"select ip, epoch(strptime(day,'[%d/%b/%Y:%H:%M:%S')) t from {DUCK_ACCESS}"
    return Workload("access", ["query", "--by", "ip", "--agg", aggregate],
                    f"select ip k, {sql_aggregate} v from (select ip, {window} v from ({times})) group by 1")


WORKLOADS = {
    "respsize": Workload("access", ["respsize"], *RESPSIZE),
    "pv": Workload(
        "track", ["pv"],
        f"select try_cast(c24 as int) k, count(*) v from {csv(numbered(36), 'delim=chr(9),quote=chr(0)')}"
        " where trim(c2)<>'' and k is not null group by 1",
        scan(numbered(36), TSV) + ".drop_nulls(['c2','c36']).select(k=pl.col('c24').cast(pl.Int64,strict=False))"
        ".drop_nulls()" + COUNT,
        f"select toInt32OrNull(a[24]) k, count() v from {split(chr(9), 31)}"
        " where a[2]<>'' and k is not null group by k"),
    "sitecount": Workload(
        "flow", ["sitecount"],
        f"select c13 k, count(*) v from {csv(numbered(20), 'delim=chr(9),quote=chr(0)')} group by 1",
        scan(numbered(20), TSV) + ".select(k='c13')" + COUNT,
        f"select a[13] k, count() v from {split(chr(9), 13)} group by k"),
    "wordcount": Workload(
        "text", ["wordcount"],
        f"select k, count(*) v from (select unnest(string_split(line,' ')) k from {DUCK_LINES}) group by 1",
        POLARS_LINES + ".select(k=pl.col('line').str.split(' ')).explode('k')" + COUNT,
        f"select arrayJoin(splitByChar(' ',line)) k, count() v from {HOUSE_LINES} group by k"),
    "regex": by_regex(REGEX),
    "filter": Workload(
        "access", ["query", "--where", "status >= 400", "--by", "path"],
        f"select {DUCK_PATH} k, count(*) v from {DUCK_ACCESS} where status::int>=400 group by 1",
        POLARS_ACCESS + f".filter(pl.col('status').cast(pl.Int32)>=400).select(k={POLARS_PATH})" + COUNT,
        f"select {HOUSE_PATH} k, count() v from {HOUSE_ACCESS} where toUInt16(a[9])>=400 group by k"),
    "manykeys": Workload(
        "access", ["query", "--by", "url"],
        f"select split_part(request,' ',2) k, count(*) v from {DUCK_ACCESS} group by 1",
        POLARS_ACCESS + ".select(k=pl.col('request').str.split(' ').list.get(1))" + COUNT,
        f"select a[7] k, count() v from {HOUSE_ACCESS} group by k"),
    "distinct": Workload(
        "access", ["query", "--by", "path", "--agg", "distinct(ip)"],
        f"select {DUCK_PATH} k, count(distinct ip) v from {DUCK_ACCESS} group by 1",
        POLARS_ACCESS + f".group_by(k={POLARS_PATH}).agg(v=pl.col('ip').n_unique())",
        f"select {HOUSE_PATH} k, uniqExact(a[1]) v from {HOUSE_ACCESS} group by k"),
    "jsonl": Workload(
        "jsonl", ["query", "--by", "remote_addr", "--agg", "sum(body_bytes_sent)"],
        "select remote_addr k, sum(body_bytes_sent) v from read_json('FILE',format='newline_delimited',"
        "columns={remote_addr:'VARCHAR',body_bytes_sent:'BIGINT'}) group by 1",
        "pl.scan_ndjson('FILE',schema={'remote_addr':pl.String,'body_bytes_sent':pl.Int64})"
        ".group_by(k='remote_addr').agg(v=pl.col('body_bytes_sent').sum())",
        "select simpleJSONExtractString(line,'remote_addr') k, sum(simpleJSONExtractUInt(line,'body_bytes_sent')) v"
        f" from {HOUSE_LINES} group by k"),
    "gzip": Workload("access.gz", ["respsize"], *RESPSIZE),
    "events": Workload(
        "events", ["query", "--by", "service", "--agg", "sum(ms)"],
        "select service k, sum(ms) v from read_json('FILE',format='newline_delimited',"
        "columns={service:'VARCHAR',ms:'BIGINT'}) group by 1",
        "pl.scan_ndjson('FILE',schema={'service':pl.String,'ms':pl.Int64})"
        ".group_by(k='service').agg(v=pl.col('ms').sum())",
        "select service k, sum(ms) v from file('FILE',JSONEachRow,'service String, ms UInt64') group by k"),
    "docker": Workload(
        "docker", ["respsize"],
        "select a[1] k, coalesce(sum(try_cast(a[10] as bigint)),0) v from (select string_split(log,' ') a from"
        " read_json('FILE',format='newline_delimited',columns={log:'VARCHAR'})) where len(a)>=10 group by 1",
        "pl.scan_ndjson('FILE',schema={'log':pl.String}).select(pl.col('log').str.split_exact(' ',9)).unnest('log')"
        ".rename({'field_0':'k','field_9':'bytes'}).drop_nulls('bytes').group_by('k')" + BYTES,
        "select a[1] k, sum(toUInt64OrZero(a[10])) v from "
        + split(" ", 10, "file('FILE',JSONEachRow,'log String')", "log") + " group by k"),
    "csv": Workload(
        "csv", ["query", "--by", "ip", "--agg", "sum(bytes)"],
        "select ip k, sum(bytes) v from read_csv('FILE') group by 1",
        "pl.scan_csv('FILE').group_by(k='ip').agg(v=pl.col('bytes').sum())",
        "select ip k, sum(bytes) v from file('FILE',CSVWithNames) group by k"),
    "greedy": by_regex(GREEDY, divided_by=5),
    "percentile": Workload(
        "access", ["query", "--by", "ip", "--agg", "p99(bytes)"],
        f"select ip k, quantile_disc(coalesce(try_cast(bytes as bigint),0),0.99) v from {DUCK_ACCESS} group by 1"),
    "grep": Workload("app", ["query", "--where", "_line~(?i)warn.*worker-1[0-9]"],
                     ripgrep="(?i)warn.*worker-1[0-9]"),
    "levels": Workload(
        "app", ["query", "--by", "level"],
        "select lower(split_part(line,' ',3)) k, count(*) v"
        f" from {DUCK_LINES} where line like '20%' group by 1",
        POLARS_LINES + ".filter(pl.col('line').str.starts_with('20'))"
        ".select(k=pl.col('line').str.split_exact(' ',2).struct.field('field_2').str.to_lowercase())" + COUNT,
        f"select lower(a[3]) k, count() v from {split(' ', 3)} where a[1] like '20%' group by k"),
    "visits": Workload(
        "track", ["visits", "--visitor", "c6", "--gap", "30m", "--by", "views", "--agg", "count"],
        "select n k, count(*) v from (select count(*) n from (select c6, sum(first) over (partition by c6 order by t"
        " range unbounded preceding) s from (select c6, t, coalesce(t-lag(t) over (partition by c6 order by t)"
        ">interval 30 minute,true)::int as first from (select c6, c18::timestamp t"
        f" from {csv(numbered(36), 'delim=chr(9),quote=chr(0)')} where trim(c2)<>'')))"
        " group by c6, s) group by 1"),
    "archives": Workload("rotated", ["respsize"], *RESPSIZE),
    "errors": Workload(
        "events", ["query", "--where", "level=error", "--by", "service"],
        "select service k, count(*) v from read_json('FILE',format='newline_delimited',"
        "columns={service:'VARCHAR',level:'VARCHAR'}) where level='ERROR' group by 1",
        clickhouse=f"select simpleJSONExtractString(line,'service') k, count() v from {HOUSE_LINES}"
        " where simpleJSONExtractString(line,'level')='ERROR' group by k"),
    "timeline": Workload(
        "app", ["query", "--every", "1m", "--tz", "UTC", "--input-tz", "UTC", "--agg", "count(level=error) as v",
                "--sort", "v"],
        "select strftime(m,'%Y-%m-%dT%H:%M:00+00:00') k, v from (select date_trunc('minute',line[:19]::timestamp) m,"
        f" count(*) filter (line[25:29]='ERROR') v from {DUCK_LINES} where line like '20%' group by 1)",
        clickhouse="select formatDateTime(m,'%Y-%m-%dT%H:%i:00+00:00') k, v from (select"
        " toStartOfMinute(toDateTime(substring(line,1,19),'UTC')) m, countIf(substring(line,25,5)='ERROR') v"
        f" from {HOUSE_LINES} where line like '20%' group by m)"),
    "gaps": of_series("max(time - prev(time) over ip)", "max(v)::bigint", "t-lag(t) over (partition by ip order by t)"),
    "bursts": of_series("max(count over ip within 1m)", "max(v)",
                        "count(*) over (partition by ip order by t range 59 preceding)"),
    "returns": of_series("count(time - min(time) over ip > 1h)", "count(*) filter (v>3600)",
                         "t-min(t) over (partition by ip)"),
    "repeats": of_series("count(nth over ip > 1)", "count(*) filter (v>1)",
                         "row_number() over (partition by ip order by t)"),
}
