// Every sample is one request: on 1 March 2024 at 10:00 UTC, 192.0.2.1 got /a?x=1 from www.example.com, with the status
// 503 and 10 bytes, in 1.5 seconds. A field that a server does not log is left out.
#include "format/web/servers.h"

#include "functions/catalog.h"

namespace logmill {

std::span<const ServerLog> serverLogs() {
  using enum ServerLog::Syntax;
  using enum Function;
  // clang-format off
  static const std::vector<ServerLog> kLogs = {
    {.name = "ingress-nginx",
     .syntax = kAfterCombined,
     .match = R"re(^ ({request_length}\d+) ({request_time}[.\d]+) \[({proxy_upstream_name}[^\]]*)\] )re"
              R"re((?:\[({proxy_alternative_upstream_name}[^\]]*)\] )?({upstream_addr}[^ ,]+(?:(?:, | : )[^ ,]+)*) )re"
              R"re(({upstream_response_length}[-\d]+(?:(?:, | : )[-\d]+)*) )re"
              R"re(({upstream_response_time}[-.\d]+(?:(?:, | : )[-.\d]+)*) )re"
              R"re(({upstream_status}[-\d]+(?:(?:, | : )[-\d]+)*)(?: ({req_id}[^ ]+))?)re",
     .aliases = {{"duration", "request_time", 0}},
     .samples = {R"(192.0.2.1 - - [01/Mar/2024:10:00:00 +0000] "GET /a?x=1 HTTP/1.1" 503 10 "-" "curl/8.5.0" 90 1.500 )"
                 R"([shop-web-80] [] 10.0.0.5:80, 10.0.0.6:80 0, 10 0.500, 1.000 502, 503 9c1d7a52)"},
     .hint = "] "},

    {.name = "traefik-clf",
     .syntax = kAfterCombined,
     .match = R"re(^ ({RequestCount}\d+) (?:"({RouterName}[^"]*)"|-) (?:"({ServiceURL}[^"]*)"|-) ({Duration}\d+)ms)re",
     .aliases = {{"duration", "Duration", -3}},
     .samples = {R"(192.0.2.1 - - [01/Mar/2024:10:00:00 +0000] "GET /a?x=1 HTTP/1.1" 503 10 "-" "-" 7 "shop@docker" )"
                 R"("http://10.0.0.5:80" 1500ms)"},
     .hint = "ms"},

    // This is nginx's default `main` format. An address with a low port is an upstream's, not a client's, so it does
    // not match.
    {.name = "nginx",
     .syntax = kAfterCombined,
     .match = R"re(^ "({http_x_forwarded_for}-|(?:\d+\.\d+\.\d+\.\d+(?::\d{5})?|unknown|)re"
              R"re(\[?[\da-fA-F]*:[\da-fA-F]*:[^", ]*)(?:[, ][^"]*)?)")re",
     .aliases = {{"xff", "http_x_forwarded_for"}},
     .samples = {R"(10.0.0.2 - - [01/Mar/2024:10:00:00 +0000] "GET /a?x=1 HTTP/1.1" 503 10 "-" "curl/8.5.0" )"
                 R"("192.0.2.1, 10.0.0.1")"},
     .hint = " \""},

    {.name = "caddy",
     .syntax = kJson,
     .match = "size request.uri|size request logger",
     .aliases = {{"ip", "request.client_ip request.remote_ip request.remote_addr"},
                 {"xff", "request.headers.X-Forwarded-For.0"},
                 {"user", "user_id"},
                 {"time", "ts"},
                 {.word = "request", .fields = "request.method request.uri request.proto", .through = kJoinWithSpaces},
                 {"method", "request.method"},
                 {"url", "request.uri"},
                 {"protocol", "request.proto"},
                 {"status", "status"},
                 {"bytes", "size"},
                 {"referer", "request.headers.Referer.0"},
                 {"ua", "request.headers.User-Agent.0"},
                 {"host", "request.host"},
                 {"duration", "duration", 0}},
     .samples = {R"({"level":"error","ts":1709287200.25,"logger":"http.log.access","msg":"handled request","request":)"
                 R"({"remote_ip":"192.0.2.1","proto":"HTTP/2.0","method":"GET","host":"www.example.com","uri":"/a?x=1"},)"
                 R"("duration":1.5,"size":10,"status":503})",
                 R"({"ts":"2024/03/01 10:00:00","request":{"remote_addr":"192.0.2.1:5000","method":"GET",)"
                 R"("host":"www.example.com","uri":"/a?x=1"},"duration":"1.5s","size":10,"status":503})"},
     .timesAreUtc = true},

    {.name = "traefik",
     .syntax = kJson,
     .match = "DownstreamStatus",
     .aliases = {{"ip", "ClientHost"},
                 {"xff", "request_X-Forwarded-For"},
                 {"user", "ClientUsername"},
                 {"time", "StartUTC StartLocal"},
                 {"method", "RequestMethod"},
                 {"url", "RequestPath"},
                 {"protocol", "RequestProtocol"},
                 {"status", "DownstreamStatus"},
                 {"bytes", "DownstreamContentSize"},
                 {"referer", "request_Referer"},
                 {"ua", "request_User-Agent"},
                 {"host", "RequestHost"},
                 {"duration", "Duration", -9}},
     .samples = {R"({"ClientHost":"192.0.2.1","DownstreamContentSize":10,"DownstreamStatus":503,"Duration":1500000000,)"
                 R"("RequestHost":"www.example.com","RequestMethod":"GET","RequestPath":"/a?x=1",)"
                 R"("StartLocal":"2024-03-01T11:00:00.25+01:00"})"}},

    {.name = "envoy",
     .syntax = kLine,
     .match = R"re(^\[({start_time}\d{4}-[^\]]+)\] "({request}[^"]*)" ({response_code}\d+|-) ({response_flags}[^ ]+) )re"
              R"re((?:|(?:({response_code_details}[^ "]+) ({connection_termination_details}[^ "]+) |"[^"]*" )?)re"
              R"re("({upstream_transport_failure_reason}[^"]*)" ))re"
              R"re(({bytes_received}\d+) ({bytes_sent}\d+) ({duration}\d+|-) ({upstream_service_time_ms}\d+|-) )re"
              R"re("({x_forwarded_for}[^"]*)" "({user_agent}[^"]*|.*?)" "({request_id}[^"]*)" "({authority}[^"]*)" )re"
              R"re("({upstream_host}[^"]*)"(?: ({upstream_cluster}[^ ]+) ({upstream_local_address}[^ ]+) )re"
              R"re(({downstream_local_address}[^ ]+) ({downstream_remote_address}[^ ]+) )re"
              R"re(({requested_server_name}[^ ]+)(?: ({route_name}[^ ]+))?)?)re",
     .aliases = {{"ip", "downstream_remote_address x_forwarded_for"},
                 {"xff", "x_forwarded_for"},
                 {"time", "start_time"},
                 {"status", "response_code"},
                 {"bytes", "bytes_sent"},
                 {"ua", "user_agent"},
                 {"host", "authority"},
                 {"duration", "duration", -3}},
     .samples = {R"([2024-03-01T10:00:00.250Z] "GET /a?x=1 HTTP/2" 503 UF 0 10 1500 - "192.0.2.1" "curl/8.5.0" )"
                 R"("9c1d7a52" "www.example.com" "10.0.0.5:80")",
                 R"([2024-03-01T10:00:00.250Z] "GET /a?x=1 HTTP/1.1" 503 - via_upstream - "-" 0 10 1500 1499 "-" )"
                 R"("curl/8.5.0" "9c1d7a52" "www.example.com:8080" "10.0.0.5:80" inbound|80|| 127.0.0.6:41000 )"
                 R"(10.0.0.5:80 192.0.2.1:5000 - default)"},
     .hint = "] \""},

    {.name = "envoy-json",
     .syntax = kJson,
     .match = "response_code response_flags|response_code start_time upstream_host",
     .aliases = {{"ip", "downstream_remote_address x_forwarded_for x-forwarded-for"},
                 {"xff", "x_forwarded_for x-forwarded-for"},
                 {"time", "start_time timestamp @timestamp"},
                 {"method", "method"},
                 {"url", "path x-envoy-origin-path"},
                 {"protocol", "protocol"},
                 {"status", "response_code"},
                 {"bytes", "bytes_sent"},
                 {"ua", "user_agent user-agent"},
                 {"host", "authority :authority"},
                 {"duration", "duration", -3}},
     .samples = {R"({"start_time":"2024-03-01T10:00:00.250Z","method":"GET","path":"/a?x=1","response_code":503,)"
                 R"("response_flags":"-","bytes_sent":10,"duration":1500,"authority":"www.example.com",)"
                 R"("x_forwarded_for":null,"downstream_remote_address":"192.0.2.1:5000"})"}},

    {.name = "alb",
     .syntax = kLine,
     .match = R"re(^({type}[a-z][a-z0-9]*) ({time}\d[^ ]+) ({elb}[^ ]+) ({client}[^ ]+) ({target}[^ ]+) )re"
              R"re(({request_processing_time}[-.\d]+) ({target_processing_time}[-.\d]+) )re"
              R"re(({response_processing_time}[-.\d]+) ({elb_status_code}[-\d]+) ({target_status_code}[-\d]+) )re"
              R"re(({received_bytes}[-\d]+) ({sent_bytes}[-\d]+) "({request}.*?)" "({user_agent}.*?)")re"
              R"re((?: ({ssl_cipher}[^ ]+) ({ssl_protocol}[^ ]+)(?: ({target_group_arn}[^ ]+))re"
              R"re((?: "({trace_id}[^"]*)"(?: "({domain_name}[^"]*)")?)?)?|$))re",
     .aliases = {{.word = "ip", .fields = "client", .through = kBeforeLastColon},
                 {"status", "elb_status_code"},
                 {"bytes", "sent_bytes"},
                 {"ua", "user_agent"},
                 {"duration", "request_processing_time target_processing_time response_processing_time", 0, kTotalSeconds}},
     .samples = {R"(https 2024-03-01T10:00:00.250000Z app/shop/9c1d 192.0.2.1:5000 10.0.0.5:80 0.25 1.0 0.25 503 503 90 )"
                 R"(10 "GET https://www.example.com:443/a?x=1 HTTP/1.1" "curl/8.5.0" - - - "Root=1-9c1d" "-")"},
     .hint = "\" \""},

    {.name = "elb",
     .syntax = kLine,
     .match = R"re(^({time}\d[^ ]+) ({elb}[^ ]+) ({client}[^ ]+) ({backend}[^ ]+) ({request_processing_time}[-.\d]+) )re"
              R"re(({backend_processing_time}[-.\d]+) ({response_processing_time}[-.\d]+) ({elb_status_code}[-\d]+) )re"
              R"re(({backend_status_code}[-\d]+) ({received_bytes}[-\d]+) ({sent_bytes}[-\d]+) "({request}.*?)")re"
              R"re((?: "({user_agent}.*?)" ({ssl_cipher}[^ ]+) ({ssl_protocol}[^ ]+)|$))re",
     .aliases = {{.word = "ip", .fields = "client", .through = kBeforeLastColon},
                 {"status", "elb_status_code"},
                 {"bytes", "sent_bytes"},
                 {"ua", "user_agent"},
                 {"duration", "request_processing_time backend_processing_time response_processing_time", 0, kTotalSeconds}},
     .samples = {R"(2024-03-01T10:00:00.250000Z shop 192.0.2.1:5000 10.0.0.5:80 0.25 1.0 0.25 503 503 0 10 )"
                 R"("GET http://www.example.com:80/a?x=1 HTTP/1.1" "curl/8.5.0" - -)"},
     .hint = " \""},

    // Quotes inside a value are not escaped, and a quoted field may be a bare dash.
    {.name = "s3",
     .syntax = kLine,
     .match = R"re(^({owner}[^ ]+) ({bucket}[^ ]+) \[({time}\d+/[^\]]+)\] ({remote_ip}[^ ]+) ({requester}[^ ]+) )re"
              R"re(({request_id}[^ ]+) ({operation}[^ ]+) ({key}[^ ]+) (?:"({request_uri}.*?)"|-) ({status}\d{3}|-) )re"
              R"re(({error_code}[^ ]+) ({bytes_sent}\d+|-) ({object_size}\d+|-) ({total_time}\d+|-) )re"
              R"re(({turn_around_time}\d+|-) (?:"({referer}.*?)"|-) (?:"({user_agent}.*?)"|-))re"
              R"re((?: ({version_id}[^ "]+)(?: ({host_id}[^ ]+) ({signature_version}[^ ]+) ({cipher_suite}[^ ]+) )re"
              R"re(({authentication_type}[^ ]+) ({host_header}[^ ]+))?({_rest}[^"]*))?$)re",
     .aliases = {{"ip", "remote_ip"},
                 {"user", "requester"},
                 {"request", "request_uri"},
                 {"bytes", "bytes_sent"},
                 {"ua", "user_agent"},
                 {"host", "host_header"},
                 {"duration", "total_time", -3},
                 {"turn_around_time", "turn_around_time", -3}},
     .samples = {R"(9c1d shop [01/Mar/2024:10:00:00 +0000] 192.0.2.1 - 7A52 REST.GET.OBJECT a "GET /a?x=1 HTTP/1.1" 503 )"
                 R"(SlowDown 10 - 1500 - "-" "curl/8.5.0" - 9c1d= SigV4 - AuthHeader www.example.com TLSv1.3)"},
     .hint = " [*/*] "},

    // A TCP line has three timers, and no status, cookies or request.
    {.name = "haproxy",
     .syntax = kLine,
     .match = R"re(^({client}[^ <]+) \[({time}\d\d/[^\]]+)\] ({frontend}[^ ]+) ({backend}[^ /]+)/({server}[^ ]+) )re"
              R"re((?:({TR}[-\d]+)/({Tw}[-\d]+)/({Tc}[-\d]+)/({Tr}[-\d]+)/\+?({Ta}[-\d]+) ({status_code}[-\d]+) )re"
              R"re(\+?({bytes_read}\d+) [^ ]+ [^ ]+|({Tw}[-\d]+)/({Tc}[-\d]+)/\+?({Ta}[-\d]+) \+?({bytes_read}\d+)) )re"
              R"re(({termination_state}[^ ]+) [\d/+]+ [\d/]+(?: \{({request_headers}[^}]*)\})?)re"
              R"re((?: \{({response_headers}[^}]*)\})?(?: "({request}[^"]*)"?)?)re",
     .aliases = {{.word = "ip", .fields = "client", .through = kBeforeLastColon},
                 {"status", "status_code"},
                 {"bytes", "bytes_read"},
                 {"TR", "TR", -3, kUnlessUnanswered},
                 {"Tw", "Tw", -3, kUnlessUnanswered},
                 {"Tc", "Tc", -3, kUnlessUnanswered},
                 {"Tr", "Tr", -3, kUnlessUnanswered},
                 {"Ta", "Ta", -3, kUnlessUnanswered},
                 {"duration", "Ta", -3}},
     .samples = {R"(192.0.2.1:5000 [01/Mar/2024:10:00:00.250] web shop/one 0/0/1/1499/1500 503 10 - - ---- 1/1/0/0/0 )"
                 R"(0/0 "GET https://www.example.com/a?x=1 HTTP/2.0")"},
     .hint = " [*/*] "},

    {.name = "squid",
     .syntax = kLine,
     .match = R"re(^({time}\d{9,10}\.\d+) +({elapsed}[-\d]+) ({client}[^ ]+) ({result}[A-Z_]+)/({code}\d+) ({size}\d+) )re"
              R"re(({method}[^ ]+) ({url}[^ ]+) ({user}[^ ]+) ({hierarchy}[A-Z_]+)/({peer}[^ ]+) ({content_type}[^ ]+))re",
     .aliases = {{"ip", "client"},
                 {"status", "code"},
                 {"bytes", "size"},
                 {.word = "host", .fields = "url", .through = kHost},
                 {"url", "url"},
                 {"duration", "elapsed", -3}},
     .samples = {"1709287200.250   1500 192.0.2.1 TCP_MISS/503 10 GET http://www.example.com/a?x=1 - "
                 "HIER_DIRECT/10.0.0.5 text/html"},
     .hint = ".*/* */"},

    {.name = "npm",
     .syntax = kLine,
     .match = R"re(^\[({time}\d\d/[^\]]+)\] (?:({upstream_cache_status}[^ ]+) ({upstream_status}[-\d]+(?:(?:, | : )[-\d]+)*) )?)re"
              R"re(({status}\d{3}) - ({method}[^ ]+) ({scheme}[a-z]+) ({host}[^ ]+) "({url}[^"]*)" \[Client ({client}[^\]]+)\] )re"
              R"re(\[Length ({bytes}\d+)\] \[Gzip ({gzip_ratio}[^\]]*)\] (?:\[Sent-to ({server}[^\]]*)\] )?)re"
              R"re("({ua}[^"]*)" "({referer}[^"]*)")re",
     .aliases = {{"ip", "client"}},
     .samples = {R"([01/Mar/2024:10:00:00 +0000] - 503 503 - GET https www.example.com "/a?x=1" [Client 192.0.2.1] )"
                 R"([Length 10] [Gzip -] [Sent-to 10.0.0.5] "curl/8.5.0" "-")",
                 R"([01/Mar/2024:11:00:00 +0100] 503 - GET http www.example.com "/a?x=1" [Client 192.0.2.1] [Length 10] )"
                 R"([Gzip 2.75] "curl/8.5.0" "-")"},
     .hint = "[Client "},

    {.name = "uwsgi",
     .syntax = kLine,
     .match = R"re(^(?:({host}[^ \[]+) )?\[pid: ({pid}\d+)\|app: ({app}[-\d]+)\|req: [-\d]+/\d+\] ({client}[^ ]*) \(({user}[^)]*)\) )re"
              R"re(\{\d+ vars in \d+ bytes\} \[({time}[^\]]+)\] ({method}[^ ]+) ({url}.*?) => generated ({bytes}\d+) bytes )re"
              R"re(in (?:({msecs}\d+) msecs|({micros}\d+) micros)(?: via [^ ]+)? \(({protocol}[^ ]+) ({status}\d+)\))re",
     .aliases = {{"ip", "client"}, {.word = "duration", .fields = "msecs micros", .secondsExponent = 0, .through = kMillisOrMicros}},
     .samples = {"[pid: 7|app: 0|req: 1/1] 192.0.2.1 () {38 vars in 696 bytes} [Fri Mar  1 10:00:00 2024] GET /a?x=1 => "
                 "generated 10 bytes in 1500 msecs (HTTP/1.1 503) 9 headers in 378 bytes (1 switches on core 0)",
                 "www.example.com [pid: 7|app: -1|req: -1/9] 192.0.2.1 (ann) {38 vars in 696 bytes} [Fri Mar  1 10:00:00 2024] "
                 "GET /a?x=1 => generated 10 bytes in 1500000 micros via sendfile() (HTTP/1.1 503) 2 headers in 78 bytes"},
     .hint = " => generated "},

    {.name = "gin",
     .syntax = kLine,
     .match = R"re(^\[GIN\] ({time}\d[^|]*\d) \| +({status}\d+) +\| +({latency}[^ |]+) +\| +({client}[^ |]*) +\| +)re"
              R"re(({method}[A-Z]+) +(?:"({url}.*)"|({url}[^ ]+)))re",
     .aliases = {{"ip", "client"}, {"duration", "latency", 0}},
     .samples = {R"([GIN] 2024/03/01 - 10:00:00 | 503 |          1.5s |       192.0.2.1 | GET      "/a?x=1")",
                 "[GIN] 2024/03/01 - 10:00:00 | 503 | 1500ms | 192.0.2.1 |  GET     /a?x=1"},
     .hint = "[GIN] "},

    // Django's development server.
    {.name = "django",
     .syntax = kLine,
     .match = R"re(^\[({time}\d\d/[A-Za-z]{3}/\d{4} [^\]]+)\] "({request}.*)" ({status}\d{3}) ({bytes}\d+|-))re",
     .aliases = {},
     .samples = {R"([01/Mar/2024 10:00:00] "GET /a?x=1 HTTP/1.1" 503 10)"},
     .hint = "] \""},

    {.name = "uvicorn",
     .syntax = kLine,
     .match = R"re(^({levelname}[A-Z]+): +({client}[^ ]*) - "({request}[^"]*)" ({status}\d{3})(?: [A-Za-z '-]*)?)re",
     .aliases = {{.word = "ip", .fields = "client", .through = kBeforeLastColon}, {"level", "levelname", {}, kLevel}},
     .samples = {R"(INFO:     192.0.2.1:5000 - "GET /a?x=1 HTTP/1.1" 503 Service Unavailable)"},
     .hint = " - \""},

    // The router adds the address that it saw to the end of `fwd`. An application's own lines have no `dyno`.
    {.name = "heroku",
     .syntax = kLogfmt,
     .match = "dyno status method path service",
     .aliases = {{.word = "ip", .fields = "fwd", .through = kLastOfList},
                 {"xff", "fwd"},
                 {"url", "path"},
                 {"duration", "service", 0},
                 {"level", "at", {}, kLevel}},
     .samples = {R"(2024-03-01T10:00:00.250000+00:00 heroku[router]: at=error code=H13 method=GET path="/a?x=1" )"
                 R"(host=www.example.com fwd="192.0.2.1" dyno=web.1 connect=0ms service=1500ms status=503 bytes=10)"}},

    {.name = "cloudflare",
     .syntax = kJson,
     .match = "EdgeResponseStatus",
     .aliases = {{"ip", "ClientIP"},
                 {"time", "EdgeStartTimestamp Datetime EdgeEndTimestamp"},
                 {"method", "ClientRequestMethod"},
                 {"url", "ClientRequestURI ClientRequestPath"},
                 {"protocol", "ClientRequestProtocol"},
                 {"status", "EdgeResponseStatus"},
                 {"bytes", "EdgeResponseBytes"},
                 {"referer", "ClientRequestReferer"},
                 {"ua", "ClientRequestUserAgent"},
                 {"host", "ClientRequestHost"},
                 {"duration", "EdgeStartTimestamp EdgeEndTimestamp", 0, kSecondsBetween}},
     .samples = {R"({"ClientIP":"192.0.2.1","ClientRequestHost":"www.example.com","ClientRequestMethod":"GET",)"
                 R"("ClientRequestURI":"/a?x=1","EdgeEndTimestamp":1709287201750000000,"EdgeResponseBytes":10,)"
                 R"("EdgeResponseStatus":503,"EdgeStartTimestamp":1709287200250000000})"}},

    {.name = "gcp",
     .syntax = kJson,
     .match = "httpRequest.requestUrl",
     .aliases = {{"ip", "httpRequest.remoteIp"},
                 {"time", "timestamp time"},
                 {"method", "httpRequest.requestMethod"},
                 {"url", "httpRequest.requestUrl"},
                 {"protocol", "httpRequest.protocol"},
                 {"status", "httpRequest.status"},
                 {"bytes", "httpRequest.responseSize"},
                 {"referer", "httpRequest.referer"},
                 {"ua", "httpRequest.userAgent"},
                 {.word = "host", .fields = "httpRequest.requestUrl", .through = kAbsoluteHost},
                 {"duration", "httpRequest.latency", 0}},
     .samples = {R"({"httpRequest":{"latency":"1.500s","remoteIp":"192.0.2.1","requestMethod":"GET","responseSize":"10",)"
                 R"("requestUrl":"https://www.example.com/a?x=1","status":503},"timestamp":"2024-03-01T10:00:00.25Z"})"}},
  };
  // clang-format on
  return kLogs;
}

}  // namespace logmill
