"""The commands whose results are kept in each version's folder, under catalog/.

Each reads one log in logs/earlier/. What was written to that log afterwards is in logs/later/. The stored files depend
on these commands and on the earlier logs, so add to them, and change none.
"""
import shlex

PARTITIONS = 3

_NUMBER_KEYS = {
    "status": "query -g status access.log",
    "bytes": "query -g bytes --sort _key access.log",
    "duration": "query -g duration --sort _key nginx.jsonl",
    "numbers_first": "query -g status,bytes,duration,path nginx.jsonl",
    "numbers_last": "query -g path,duration,bytes -a 'count,sum(bytes)' nginx.jsonl",
    "spelled_status": "query -g status --sort _key spellings.tsv",
    "spelled_together": "query -g bytes,name,duration --sort _key spellings.tsv",
    "int": "query -g 'int(id)' --sort _key spellings.tsv",
    "int_among_keys": "query -g 'c6,int(c24),c2' track.log",
    "int_inside_lookup": "query -g \"lookup(int(c24),'names.tsv')\" track.log",
    "converted_duration": "query -g duration,bytes iis.log",
    "summed_duration": "query --log-format '$remote_addr $status $request_time $upstream_response_time'"
                       " -g duration,upstream_response_time -a 'count,sum(duration)' timed.log",
    "json_members": "query -g user.id,ok nginx.jsonl",
}
_OTHER_KEYS = {
    "page": "query -g page access.log",
    "page_among_keys": "query -g status,page,bot access.log",
    "time": "query -g time --sort _key nginx.jsonl",
    "derived": "query -g route,browser,os,host access.log",
    "functions": "query -g \"net(ip,25,48),host(referer),urldecode(param(q)),replace(path,'[0-9]+','N')\" access.log",
    "whole_line": "query -g _line,_file story.txt",
    "extracted": "query --extract 'for (?P<who>\\w+)' -g who,pid syslog",
    "named_columns": "query --columns at,who,n -g who -a 'sum(n)' flow.dat",
    "ranked": "query --per status -g 'path as p' -a 'count as n,sum(bytes)' --having 'n>=1' --sort 'sum(bytes)'"
              " --reverse --top 2 --top-groups 3 access.log",
}
_BUCKETS = {
    "seconds": "query --every 1s --until 2024-03-01T10:00:05 nginx.jsonl",
    "minutes": "query --every 5m -g status -a 'count,distinct(bytes)' access.log",
    "days": "query --every 1d --tz America/New_York --until 2024-03-06 -a 'count,p50(bytes)' access.log",
    "weeks": "query --every 1w --tz +05:30 -a 'sum(bytes),max(time)' access.log",
    "months": "query --every 1mo -g page,bytes access.log",
    "years": "query --every 1y access.log",
    "time_format": "query --every 1d --time-field day --time-format %d/%m/%Y --input-tz Europe/Paris -g item"
                   " -a 'sum(price)' orders.csv",
}
_AGGREGATES = {
    "distinct_numbers": "query -a 'distinct(status),distinct(bytes),distinct(duration)' spellings.tsv",
    "distinct_int": "query -g c2 -a 'distinct(int(c24)),distinct(c24),distinct(int(c24),c6)' track.log",
    "distinct_several": "query -g status -a 'distinct(bytes,duration),distinct(path,bytes,ok)' nginx.jsonl",
    "distinct_derived": "query -a 'distinct(page),distinct(time),distinct(page,status),distinct(bot)' access.log",
    "arithmetic": "query -g name -a 'sum(n),avg(n),min(n),max(n)' spellings.tsv",
    "percentiles": "query -a 'p0(n),p25(n),median(n),p99.9(n),p100(n)' spellings.tsv",
    "percentiles_by_number": "query -g bytes -a 'p50(duration),p90(duration),p50(bytes),distinct(path)' nginx.jsonl",
    "times": "query -g path --tz Asia/Tokyo -a 'min(time),max(time),median(time)' nginx.jsonl",
    "epoch_times": "query --every 1h -g job -a 'count,max(ts),sum(ms)' jobs.logfmt",
    "no_values": "query -w status=999 -a 'count,sum(bytes),avg(bytes),min(time),p50(bytes),distinct(ip)' access.log",
}
_CONDITIONS = {
    "equality": "query -a \"count(bytes=7),count(bytes='007'),count(bytes!=007),count(method=POST),count(status=5xx),"
                "count(status!=40x),count(method!='GET')\" access.log",
    "order": "query -a \"count(bytes<1kB),count(bytes>=1KiB),count(duration>500ms),pct(duration<=0.50),"
             "count(path>'/a'),count(bytes>-1.5)\" nginx.jsonl",
    "lists": "query -a \"count(status in (2xx,304)),count(method not in (POST,'PUT')),count(bytes in (007,0,1kB)),"
             "count(ip in 192.0.2.0/25),count(ip not in (2001:db8::/32,192.0.2.1)),count(ip in @office.txt)\""
             " access.log",
    "patterns": "query -a \"count(path~^/item/),count(ua!~(?i)firefox),count(lower(method)~'^g|x y')\" access.log",
    "presence": "query -a 'count(referer),pct(not bot),count(page),count(page=false)' access.log",
    "moments": "query -a 'count(time=2024-03-01),count(time<2024-03-01T10:04),count(time in (2024-02-29,2024-03-04))'"
               " --tz +01:00 access.log",
    "logic": "query -w 'not (status=404 or bot) and (page or bytes>0)' -w 'not not ip' -g ip access.log",
    "window": "query --since 2024-03-01T10:00 --until 2024-03-04 --tz -05:00 -g path access.log",
}
_PRESETS = {
    "respsize": "respsize access.log",
    "respsize_by_status": "respsize -g status --top 3 access.log",
    "pv_of_a_web_log": "pv access.log",
    "pv_by_day": "pv --every 1d -g status -a 'count,distinct(ip)' -w 'not bot' access.log",
    "pv_of_a_track_log": "pv track.log",
    "pv_with_names": "pv -g \"lookup(c24,'names.tsv') as province\" track.log",
    "sitecount_of_a_web_log": "sitecount access.log",
    "sitecount_of_a_table": "sitecount flow.dat",
    "wordcount": "wordcount story.txt",
    "wordcount_of_words": "wordcount --words --lower --stopwords stopwords.txt story.txt",
    "wordcount_of_a_field": "wordcount --field path -g status --every 1mo nginx.jsonl",
}
_FORMATS = {
    "dropped_in_a_table": "query --min-fields 31 --require c2 -a 'sum(c24)' track.log",
    "csv": "query -g item -a 'count,sum(price)' orders.csv",
    "syslog": "query --every 1h -g app,host syslog",
    "regex": "query --regex '^(?P<ip>\\S+) (?P<status>\\d+) (?P<duration>\\S+)' -g status,duration timed.log",
    "w3c": "query --every 1d -g status -a 'sum(bytes),max(duration),min(time)' iis.log",
    "docker": "query -g stream,status,bytes docker.log",
    "cri": "query -g job -a 'count,sum(ms)' cri.log",
}


# Format version 1 had none of these.
_SINCE_VERSION_TWO = {
    "expressions": "query --set kb=bytes/1000 -w 'bytes>=status - 600' -g 'bucket(bytes),round(kb*2 + 1)'"
                   " -a 'sum(kb if status=200) as kb,share(count),kb/count' access.log",
    "picks": "query -g 'weekday(time),date(time)' --tz Asia/Tokyo -a 'first(path),last(bytes),first(time)' access.log",
    "choices": "query -g \"if(status=(bytes),'same',class(status)),coalesce(nothing?,len(trim(part(path,'/',-1))))\""
               " nginx.jsonl",
    "kinds_of_message": "patterns --by app syslog",
    "explain": "explain --when status=5xx access.log",
    "visits": "visits access.log",
    "funnel": "visits --gap 2h --step path=/ --step 'bytes>0' --every 1d --tz Asia/Tokyo -w 'ip!=::9'"
              " -g \"step,entry,exit,lookup(views,'names.tsv')\" -a 'count(new),sum(bytes*views)' access.log",
    "sessions": "visits --visitor c6 --gap none -g c24 track.log",
    "pivot": "query --every 1d --since 2024-02-28 --until 2024-03-04 --pivot status -a 'running(count)' access.log",
}


def _split(commands):
    return {name: shlex.split(command) for name, command in commands.items()}


# Stored as NAME.part and NAME.state.
QUERIES = _split(_NUMBER_KEYS | _OTHER_KEYS | _BUCKETS | _AGGREGATES | _CONDITIONS | _PRESETS | _FORMATS |
                 _SINCE_VERSION_TWO)
# Also stored as NAME.part.0 and so on.
PARTITIONED = ("numbers_first", "spelled_together", "minutes", "page", "percentiles_by_number", "pv_of_a_track_log")
# Stored as NAME.state, which holds the groups of every panel.
REPORTS = _split({"report_of_site": "report access.log", "report_of_application": "report syslog"})
SINCE_VERSION_TWO = {*_SINCE_VERSION_TWO, *REPORTS}
# Releases before version 3 read a line of these logs by another rule: a date's zone, NULL, or JSON's quotes.
READ_OTHERWISE_BEFORE_THREE = {"time_format", "dropped_in_a_table", "json_members"}
# Stored as NAME.state, which holds places in the log and no totals.
DELIVERIES = _split({
    "clean_lines": "clean -w 'status!=304' access.log",
    "clean_fields": "clean --fields 'status,bytes,int(id)' spellings.tsv",
    "clean_csv": "clean --fields item,price orders.csv",
    "clean_w3c": "clean --fields time,path,duration iis.log",
    "clean_docker": "clean docker.log",
    "moving_window": "query --since 400w --now 2024-06-01 --delta -g status,bytes access.log",
})
