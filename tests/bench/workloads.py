"""The ten questions that logmill and its peers are timed on. Each prints its top ten rows."""
from dataclasses import dataclass
from pathlib import Path

ACCESS = "ip ident user day zone request status bytes referer ua".split()
REGEX = r'^(\S+) \S+ \S+ \[[^\]]+\] "[^"]*" \d{3} (\d+|-)'
TOP_TEN = "LC_ALL=C sort -t'\t' -k2,2nr -k1,1 | head -10"


def csv(columns: list[str], options: str) -> str:
    typed = ",".join(f"{name}:'VARCHAR'" for name in columns)
    return f"read_csv('FILE',columns={{{typed}}},header=false,auto_detect=false,ignore_errors=true,{options})"


def numbered(count: int) -> list[str]:
    return [f"c{i}" for i in range(1, count + 1)]


def scan(columns: list[str], options: str) -> str:
    return f"pl.scan_csv('FILE',has_header=False,schema=dict.fromkeys({columns},pl.String),{options})"


DUCK_ACCESS = csv(ACCESS, "delim=' ',quote='\"'")
DUCK_TSV = "delim='\t',quote=''"
DUCK_LINES = csv(["line"], DUCK_TSV)
POLARS_ACCESS = scan(ACCESS, "separator=' '") + ".drop_nulls('status')"
POLARS_TSV = "separator='\t',quote_char=None"
POLARS_LINES = scan(["line"], POLARS_TSV)
COUNT = ".group_by('k').agg(v=pl.len())"
BYTES = ".agg(v=pl.col('bytes').cast(pl.Int64,strict=False).sum())"


@dataclass
class Workload:
    """One question in each tool's language. The peers name the key k and the value v, and read FILE."""

    kind: str
    logmill: list[str]
    duckdb: str
    polars: str
    mawk: str = ""

    def logmill_command(self, binary: str, file: Path) -> list[str]:
        return [binary, *self.logmill, "--top", "10", str(file)]

    def duckdb_command(self, file: Path) -> list[str]:
        sql = self.duckdb.replace("FILE", str(file)) + " order by v desc, k limit 10"
        return ["duckdb", "-noheader", "-list", "-separator", "\t", "-c", sql]

    def polars_command(self, file: Path) -> list[str]:
        query = self.polars.replace("FILE", str(file)) + ".sort(['v','k'],descending=[True,False]).head(10)"
        script = f"import polars as pl\nfor k,v in {query}.collect(engine='streaming').rows(): print(k,v,sep='\t')"
        return ["python3", "-c", script]

    def mawk_program(self) -> str:
        return self.mawk + ' END{for(k in a)printf "%s\\t%.0f\\n",k,a[k]}'

    def mawk_command(self, file: Path) -> list[str]:
        reader = 'gzip -dc "$2" | mawk "$1"' if file.suffix == ".gz" else 'mawk "$1" "$2"'
        return ["sh", "-c", f"{reader} | {TOP_TEN}", "sh", self.mawk_program(), str(file)]


RESPSIZE = (
    f"select ip k, coalesce(sum(try_cast(bytes as bigint)),0) v from {DUCK_ACCESS} group by 1",
    POLARS_ACCESS + ".group_by(k='ip')" + BYTES,
    "NF>=10{a[$1]+=$10}",
)
WORKLOADS = {
    "respsize": Workload("access", ["respsize"], *RESPSIZE),
    "pv": Workload(
        "track", ["pv"],
        f"select try_cast(c24 as int) k, count(*) v from {csv(numbered(36), DUCK_TSV)}"
        " where trim(c2)<>'' and k is not null group by 1",
        scan(numbered(36), POLARS_TSV) + ".drop_nulls(['c2','c36'])"
        ".select(k=pl.col('c24').cast(pl.Int64,strict=False)).drop_nulls()" + COUNT,
        'BEGIN{FS="\\t"} NF>30&&$2!=""&&$24~/^[0-9]+$/{a[$24]++}'),
    "sitecount": Workload(
        "flow", ["sitecount"],
        f"select c13 k, count(*) v from {csv(numbered(20), DUCK_TSV)} group by 1",
        scan(numbered(20), POLARS_TSV) + ".select(k='c13')" + COUNT,
        'BEGIN{FS="\\t"} {a[$13]++}'),
    "wordcount": Workload(
        "text", ["wordcount"],
        f"select k, count(*) v from (select unnest(string_split(line,' ')) k from {DUCK_LINES}) group by 1",
        POLARS_LINES + ".select(k=pl.col('line').str.split(' ')).explode('k')" + COUNT,
        "{for(i=1;i<=NF;i++)a[$i]++}"),
    "regex": Workload(
        "access",
        ["query", "--regex", REGEX.replace("(\\S", "(?P<ip>\\S").replace("(\\d+", "(?P<n>\\d+"),
         "--by", "ip", "--agg", "sum(n)"],
        "select g.ip k, coalesce(sum(try_cast(g.n as bigint)),0) v from (select"
        f" regexp_extract(line,'{REGEX}',['ip','n']) g from {DUCK_LINES}) where g.ip<>'' group by 1",
        POLARS_LINES + f".select(pl.col('line').str.extract_groups({REGEX!r})).unnest('line')"
        ".rename({'1':'k','2':'bytes'}).drop_nulls('k').group_by('k')" + BYTES),
    "filter": Workload(
        "access", ["query", "--where", "status >= 400", "--by", "path"],
        f"select split_part(split_part(request,' ',2),'?',1) k, count(*) v from {DUCK_ACCESS}"
        " where status::int>=400 group by 1",
        POLARS_ACCESS + ".filter(pl.col('status').cast(pl.Int32)>=400)"
        ".select(k=pl.col('request').str.split(' ').list.get(1).str.split('?').list.first())" + COUNT,
        'NF>=10&&$9>=400{sub(/\\?.*/,"",$7);a[$7]++}'),
    "manykeys": Workload(
        "access", ["query", "--by", "url"],
        f"select split_part(request,' ',2) k, count(*) v from {DUCK_ACCESS} group by 1",
        POLARS_ACCESS + ".select(k=pl.col('request').str.split(' ').list.get(1))" + COUNT,
        "NF>=10{a[$7]++}"),
    "distinct": Workload(
        "access", ["query", "--by", "path", "--agg", "distinct(ip)"],
        f"select split_part(split_part(request,' ',2),'?',1) k, count(distinct ip) v from {DUCK_ACCESS} group by 1",
        POLARS_ACCESS + ".group_by(k=pl.col('request').str.split(' ').list.get(1).str.split('?').list.first())"
        ".agg(v=pl.col('ip').n_unique())"),
    "jsonl": Workload(
        "jsonl", ["query", "--by", "remote_addr", "--agg", "sum(body_bytes_sent)"],
        "select remote_addr k, sum(body_bytes_sent) v from read_json('FILE',format='newline_delimited',"
        "columns={remote_addr:'VARCHAR',body_bytes_sent:'BIGINT'}) group by 1",
        "pl.scan_ndjson('FILE',schema={'remote_addr':pl.String,'body_bytes_sent':pl.Int64})"
        ".group_by(k='remote_addr').agg(v=pl.col('body_bytes_sent').sum())"),
    "gzip": Workload("access.gz", ["respsize"], *RESPSIZE),
}
