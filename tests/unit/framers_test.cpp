#include <catch2/catch.hpp>

#include "base/text/text.h"
#include "random.h"
#include "transcriber.h"

namespace logmill {
namespace {

using Ending = Framer::Ending;
using Strings = std::vector<std::string>;
// The lines of a file, and its records as a Transcriber gives them.
using Cases = std::vector<std::pair<Strings, Strings>>;

const Log kCsv{{.format = "csv", .width = 2, .dialect = {',', true}}, {"c1", "c2"}};
const Log kSyslog{{.format = "syslog"}, {"message"}};
const Log kW3c{{.format = "w3c", .dialect = {Dialect::kBlanks}}, {"time", "status"}};
const Log kCri{{.envelopes = {"cri"}, .format = "text"}, {"time", "stream", "_line"}};
const Log kDocker{{.envelopes = {"docker"}, .format = "text"}, {"time", "stream", "_line"}};

Log appLogIn(Strings envelopes) { return {{.envelopes = std::move(envelopes), .format = "app"}, {"level", "message"}}; }

const std::string kStart = "2024-03-04 05:00:00,123 ";

void checkCases(const Log& log, const Cases& cases) {
  for (const auto& [lines, records] : cases) {
    CAPTURE(lines);
    CHECK(recordsOf(log, lines) == records);
  }
}

std::string dockerLine(std::string_view stream, std::string_view log, std::string_view time = "1") {
  return concat(R"({"log":")", log, R"(","stream":")", stream, R"(","time":")", time, R"("})");
}

TEST_CASE("a quoted CSV cell joins lines") {
  checkCases(kCsv, {{{"a,\"b", "c\"", "d,e"}, {"1: a|b\nc", "3: d|e"}},
                    {{"\"a", "", "b\",\"c", "d\""}, {"1: a\n\nb|c\nd"}},
                    {{"a,\"b\"\"", "\"\"c\""}, {"1: a|b\"\n\"c"}},
                    {{"a,\"b\r", "c\"\r", "d,e\r"}, {"1: a|b\r\nc", "3: d|e"}},
                    {{"a,\"b", "c,d", "e\""}, {"1: a|b\nc,d\ne"}}});
}

TEST_CASE("a stray quote in CSV costs at most its own row") {
  checkCases(kCsv, {{{"a,5\" disk", "b,3\" disk"}, {"1: a|5\" disk", "2: b|3\" disk"}},
                    {{"a,\"b", "c,d"}, {"1: malformed", "2: c|d"}},
                    {{"a,\"b", "c,\"d\"", "e,f"}, {"1: malformed", "2: c|d", "3: e|f"}},
                    {{"a,\"b\"c", "d,e"}, {"1: malformed", "2: d|e"}}});
}

TEST_CASE("a quote that would swallow ten whole rows is a stray one") {
  const auto recordsAround = [](std::size_t count, const std::string& line) {
    Strings lines(count + 2, line);
    lines.front() = "a,\"b";
    lines.back() = "c,d\"";
    return recordsOf(kCsv, lines);
  };
  CHECK(recordsAround(9, "x,y").size() == 1);
  CHECK(recordsAround(40, "prose").size() == 1);
  const Strings records = recordsAround(10, "x,y");
  REQUIRE(records.size() == 12);
  CHECK(records.front() == "1: malformed");
  CHECK(records[1] == "2: x|y");
  CHECK(records.back() == "12: c|d\"");
}

TEST_CASE("an open CSV cell waits while more may come") {
  Transcriber transcriber(kCsv);
  transcriber.offer(Strings{"a,b", "c,\"d"}, GENERATE(Ending::kMoreFollows, Ending::kMoreMayCome));
  CHECK(transcriber.records() == Strings{"1: a|b"});
  transcriber.offer(Strings{"e\""}, Ending::kFinal);
  CHECK(transcriber.finish() == Strings{"1: a|b", "2: c|d\ne"});
}

TEST_CASE("indented syslog lines belong to the record above") {
  const std::string start = "Mar  4 05:00:00 web app: ";
  checkCases(kSyslog, {{{start + "a", "\tb", "  c", start + "d"}, {"1: a\n\tb\n  c", "4: d"}},
                       {{start + "a", "", "\tb", "", start + "c"}, {"1: a\n\n\tb", "5: c"}},
                       {{"\ta", start + "b"}, {"1: malformed", "2: b"}},
                       {{start + "a", "junk", start + "b"}, {"1: a", "2: malformed", "3: b"}}});
}

TEST_CASE("W3C rows follow the latest directives") {
  checkCases(kW3c, {{{"#Fields: date time sc-status", "2024-03-04 05:00:00 200", "#Fields: sc-status date time",
                      "404 2024-03-04 06:00:00"},
                     {"2: 2024-03-04 05:00:00|200", "4: 2024-03-04 06:00:00|404"}},
                    {{"#Date: 2024-03-04 00:00:00", "#Fields: time sc-status", "05:00:00 200",
                      "#Date: 2024-03-05 00:00:00", "#Remark: a new day", "06:00:00 404"},
                     {"3: 2024-03-04 05:00:00|200", "6: 2024-03-05 06:00:00|404"}},
                    {{"200", "#Fields: cs-uri sc-status", "/a#b 404"}, {"1: malformed", "3: |404"}}});
}

TEST_CASE("CRI pieces are joined within their stream") {
  checkCases(kCri, {{{"1 stdout P a", "2 stdout P b", "3 stdout F c"}, {"3: 1|stdout|abc"}},
                    {{"1 stdout P a", "2 stderr F b", "3 stdout F c"}, {"2: 2|stderr|b", "3: 1|stdout|ac"}},
                    {{"1 stdout P a", "junk", "3 stdout F b"}, {"2: malformed", "3: 1|stdout|ab"}},
                    {{"1 stdout F ", "2 stdout F a"}, {"2: 2|stdout|a"}},
                    {{"1 stdout P a"}, {"2: malformed"}}});
}

TEST_CASE("Docker pieces are joined up to one that ends a line") {
  checkCases(kDocker,
             {{{dockerLine("stdout", "a"), dockerLine("stderr", "b\\n", "2"), dockerLine("stdout", "c\\n", "3")},
               {"2: 2|stderr|b", "3: 1|stdout|ac"}},
              {{dockerLine("stdout", R"(\"a\u0062\"\n)")}, {"1: 1|stdout|\"ab\""}},
              {{dockerLine("other", "a\\n"), "{"}, {"1: malformed", "2: malformed"}},
              {{dockerLine("stdout", "a")}, {"2: 1|stdout|a"}}});
}

TEST_CASE("an application's record takes in the lines below it") {
  checkCases(appLogIn({}), {{{kStart + "ERROR a", "Trace:", "\tat b", kStart + "INFO c"},
                             {"1: error|a\nTrace:\n\tat b", "4: info|c"}},
                            {{kStart + "WARN a", "", "b", "", " ", kStart + "INFO c"}, {"1: warn|a\n\nb", "6: info|c"}},
                            {{"\tat a", "b", kStart + "INFO c"}, {"1: malformed", "2: malformed", "3: info|c"}}});
}

TEST_CASE("a record may reach over the end of a batch") {
  for (std::size_t above = kBatchRows - 3; above <= kBatchRows; ++above) {
    Strings lines(above, kStart + "INFO a");
    lines.insert(lines.end(), {kStart + "ERROR b", "c", "d", kStart + "WARN e"});
    const Strings records = recordsOf(appLogIn({}), lines);
    REQUIRE(records.size() == above + 2);
    CHECK(records[above] == concat(above + 1, ": error|b\nc\nd"));
    CHECK(records.back() == concat(above + 4, ": warn|e"));
  }
}

TEST_CASE("inside an envelope, a line goes on only with a record of its own source") {
  checkCases(appLogIn({"compose"}),
             {{{"web-1 | " + kStart + "ERROR a", "web-1 | \tat b", "db-1 | c"}, {"1: error|a\n\tat b", "3: |c"}},
              {{"web-1 | " + kStart + "ERROR a", "\tat b", "c"}, {"1: error|a\n\tat b", "3: malformed"}}});
}

TEST_CASE("pieces are joined before their lines are folded") {
  checkCases(appLogIn({"cri"}),
             {{{"1 stdout P 2024-03-04 05:", "2 stdout F 00:00 ERROR a", "3 stdout P \tat ", "4 stdout F b"},
               {"2: error|a\n\tat b"}}});
}

TEST_CASE("the last record waits only while more follows at once") {
  const Log log = appLogIn({});
  const Strings lines = {kStart + "INFO a", kStart + "ERROR b", "c"};
  Transcriber fileFormat(log);
  fileFormat.offer(lines, Ending::kMoreFollows);
  CHECK(fileFormat.records() == Strings{"1: info|a"});

  Transcriber following(log);
  following.offer(lines, Ending::kMoreMayCome);
  CHECK(following.records() == Strings{"1: info|a", "2: error|b\nc"});
  following.resume();
  following.offer(Strings{"d", kStart + "WARN e"}, Ending::kMoreMayCome);
  CHECK(following.records() == Strings{"1: info|a", "2: error|b\nc\nd", "5: warn|e"});
}

TEST_CASE("a record that is too long is dropped once, with all its lines") {
  const Log log = appLogIn({});
  const Ending ending = GENERATE(Ending::kMoreFollows, Ending::kMoreMayCome);
  Transcriber transcriber(log);
  transcriber.offer(Strings{kStart + "ERROR a"}, ending);
  for (int line = 0; line < 5; ++line) transcriber.offer(Strings{std::string(kMaxLineBytes / 2, 'b')}, ending);
  transcriber.offer(Strings{"c", kStart + "INFO d"}, ending);
  CHECK(transcriber.finish() == Strings{"1: line_too_long", "8: info|d"});
}

TEST_CASE("records do not depend on how their lines are handed over") {
  const Log app = appLogIn({});
  const Log appInCompose = appLogIn({"compose"});
  const Log appInDocker = appLogIn({"docker"});
  const Log appInPods = appLogIn({"kubectl", "cri"});
  // Each log, and the lines that its files are made of.
  const std::vector<std::pair<const Log*, Strings>> logs = {
      {&kCsv, {"a,b", "a,\"b", "c\"", "c\",\"d", "\"a\",\"\"", "\"\"", "5\" disk,b", "", "a,b\r"}},
      {&kCsv, {"a,\"b", "c\"", "a,b", "c,d", "e,f", "g,h", "i,j", "k,l", "m,n", "o,p", "q,r", "s,t"}},
      {&kSyslog, {"Mar  4 05:00:00 web app: a", "Mar  4 05:00:01 web app: b\r", "\tat c", " d", "", " ", "junk"}},
      {&kW3c,
       {"#Fields: time sc-status", "#Fields: sc-status time", "#Date: 2024-03-04 00:00:00", "#Date: 2024-03-05",
        "#Remark: a", "05:00:00 200", "404 06:00:00", "a#b 200", ""}},
      {&kCri, {"1 stdout P a", "2 stdout F b", "3 stderr P c", "4 stderr F d", "5 stdout F ", "junk", ""}},
      {&kDocker,
       {dockerLine("stdout", "a"), dockerLine("stdout", "b\\n", "2"), dockerLine("stderr", "c", "3"),
        dockerLine("stderr", "d\\n", "4"), "{", ""}},
      {&app, {kStart + "INFO a", kStart + "ERROR b\r", kStart + "c", "\tat d", "SEVERE: e", "", " "}},
      {&appInCompose,
       {"web-1 | " + kStart + "INFO a", "db-1 | " + kStart + "WARN b", "web-1 | \tat c", "db-1 | d", "web-1 |", "e",
        "\tat f", "web-1 | panic: g", "--", ""}},
      {&appInDocker,
       {dockerLine("stdout", kStart), dockerLine("stdout", "WARN a\\n"), dockerLine("stdout", kStart + "INFO b\\n"),
        dockerLine("stderr", "c"), dockerLine("stderr", "\\tat d\\n"), dockerLine("stdout", "\\n"), "{", ""}},
      {&appInPods,
       {"[pod/a/web] 1 stdout P " + kStart, "[pod/a/web] 2 stdout F WARN a",
        "[pod/a/web] 3 stdout F " + kStart + "INFO b", "[pod/b/web] 4 stdout P c",
        "[pod/b/web] 5 stdout F " + kStart + "ERROR d", "junk", ""}}};
  Random random;
  for (const auto& [log, choices] : logs) {
    for (int round = 0; round < 200; ++round) {
      Strings lines(1 + random.below(60));
      for (std::string& line : lines) line = choices[random.below(choices.size())];
      Transcriber transcriber(*log);
      for (std::span<const std::string> rest = lines; !rest.empty();) {
        const std::size_t count = std::min(1 + random.below(1 + round % 8), rest.size());
        transcriber.offer(rest.first(count), random.oneIn(3) ? Ending::kMoreMayCome : Ending::kMoreFollows);
        rest = rest.subspan(count);
        if (random.oneIn(4)) transcriber.resume();
      }
      CAPTURE(lines);
      REQUIRE(transcriber.finish() == recordsOf(*log, lines));
    }
  }
}

}  // namespace
}  // namespace logmill
