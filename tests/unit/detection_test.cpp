#include <catch2/catch.hpp>

#include "base/text/text.h"
#include "format/detect.h"
#include "format/formats.h"

namespace logmill {
namespace {

using Header = Detection::Header;
using Strings = std::vector<std::string>;

const std::string kAccessLine = "::1 - - [04/Mar/2024:05:09:46 +0000] \"GET / HTTP/1.1\" 200 1\n";

Detection detected(std::string_view text, const FormatOptions& options = {}) {
  Arena padded;
  return detect(Sample(padded.copy(text)), options);
}

std::string delimited(std::string table, char delimiter) {
  std::replace(table.begin(), table.end(), ',', delimiter);
  return table;
}

// Each format's title, and a sample that leaves no doubt of its header.
const std::vector<std::pair<std::string, std::string>> kSamples = {
    {"access", kAccessLine},
    {"access", "starting up\n" + kAccessLine + "shutting down\n"},
    {"w3c", "#Version: 1.0\n#Fields: date time sc-status\n2024-03-04 05:00:00 200\n"},
    {"cloudfront", "#Fields: date time x-edge-location\n2024-03-04\t05:00:00\tFRA2\n"},
    {"jsonl", "{\"user\":\"ann\",\"n\":1}\n{\"user\":\"bo\",\"n\":2}\n"},
    {"logfmt", "user=ann msg=\"a, b\" n=1\nuser=bo msg=\"c, d\" n=2\n"},
    {"ltsv", "user:ann\tn:1\nuser:bo\tn:2\n"},
    {"syslog", "Mar  4 05:00:00 web sshd[7]: Invalid user ann\nMar  4 05:00:01 web sshd[7]: Invalid user bo\n"},
    {"syslog", "Mar  4 05:00:00 web app: failed\n\tat a.b\n\tat c.d\n\tat e.f\n\tat g.h\n"},
    {"syslog", "<34>1 2024-03-04T05:00:00Z web su - ID47 - refused\n"},
    {"cri, holding access", "2024-03-04T05:00:00Z stdout F " + kAccessLine},
    {"docker, holding logfmt", R"({"log":"user=ann n=1\n","stream":"stdout","time":"2024-03-04T05:00:00Z"})"
                               "\n"},
    {"colours, holding access", "\x1b[32m::1\x1b[0m" + kAccessLine.substr(3)},
    {"kubectl, holding timestamps, holding access", "[pod/web-1/nginx] 2024-03-04T05:00:00.123456789Z " + kAccessLine},
    {"compose, holding access", "web-1  | " + kAccessLine},
    {"grep, holding access", "a.log:" + kAccessLine},
    {"grep -n, holding access", "a.log:17:" + kAccessLine},
    {"syslog, holding access", "Mar  4 05:00:00 web nginx: " + kAccessLine},
    {"priority, holding access", "<6>" + kAccessLine},
    {"csv", "user,n\nann,1\nbo,2\n"},
    {"csv", "::1,GET,200\n::2,PUT,404\n"},
    {"tsv", "user\tn\nann\t1\nbo\t2\n"},
    {"hive", "ann\x01GET\x01-1\nbo\x01GET\x01-2\n"},
    {"space", "user   n\nann    1\nbo    22\n"},
    {"text",
     "The user came early.\nThen, after a while, she left again.\nNobody saw, or so they said later on.\nEnd.\n"},
    {"app",
     "2024-03-04 05:00:00,123 INFO user in\n2024-03-04 05:00:01,456 WARN the disk is full\n"
     "2024-03-04 05:00:02,789 INFO a user went out again\n"}};

TEST_CASE("a file's first lines tell its format") {
  for (const auto& [title, text] : kSamples) {
    CAPTURE(text);
    CHECK(detected(text).fileFormat.title() == title);
  }
}

TEST_CASE("options overrule what the lines suggest") {
  CHECK(detected(kAccessLine, {.format = "text"}).fileFormat.format == "text");
  CHECK(detected("a,b|1\nc,d|2\n", {.delimiter = '|'}).fileFormat.dialect.delimiter == '|');
  CHECK(detected("user,n\nann,1\n", {.header = false}).fileFormat.header.empty());
  CHECK(detected("1,2\n3,4\n", {.header = true}).fileFormat.names == Strings{"1", "2"});
  CHECK(detected("a=1\tb=2\na=3\tb=4\n", {.columns = {"x", "y"}}).fileFormat.format == "tsv");
}

TEST_CASE("a table shows its dialect and width") {
  struct Case {
    std::string text;
    Dialect dialect;
    std::size_t width;
  };
  const std::vector<Case> cases = {{"a,1,x\nb,2,y\n", {',', true}, 3},
                                   {"a|1\nb|2\n", {'|', true}, 2},
                                   {"a;1,5\nb;2,5\n", {';', true}, 2},
                                   {"a, 1\nb, 2\n", {',', true}, 2},
                                   {"\"a;b;c\",1\n\"d;e;f\",2\n", {',', true}, 2},
                                   {"\"a\nb\",1\n\"c\nd\",2\n", {',', true}, 2},
                                   {"a,\"x; y; z\"\nb,\"x; y; z\"\n", {',', true}, 2},
                                   {"sep=;\na,b,c;1\nd,e,f;2\n", {';', true}, 2},
                                   {"a,b\t\"1\nc,d\t2\n", {'\t', false}, 2},
                                   {"\"a\"\t\"1\"\n\"b\"\t\"2\"\n", {'\t', true}, 2},
                                   {"a   1\nbc 22\n", {Dialect::kBlanks, false}, 2}};
  for (const Case& expected : cases) {
    CAPTURE(expected.text);
    const FileFormat fileFormat = detected(expected.text).fileFormat;
    CHECK(fileFormat.dialect == expected.dialect);
    CHECK(fileFormat.width == expected.width);
  }
}

TEST_CASE("one rule finds the header, whatever the delimiter") {
  struct Case {
    std::string table;
    Strings names;
    Header remark;
  };
  const std::vector<Case> cases = {
      {"user,n\nann,1\nbo,2\n", {"user", "n"}, Header::kDetected},
      {"user,at\nann,2024-03-04\nbo,2024-03-05\n", {"user", "at"}, Header::kDetected},
      {"user,from\nann,10.0.0.1\nbo,10.0.0.2\n", {"user", "from"}, Header::kDetected},
      {"user,n\nann,1\nbo,2\nuser,n\ncy,3\n", {"user", "n"}, Header::kDetected},  // two files, joined
      {"ann,1\nbo,2\n", {}, Header::kNoDoubt},

      {"ann,1\nuser,n\nbo,2\ncy,3\n", {}, Header::kNoDoubt},
      {"region,2023,2024\nnorth,1,2\nsouth,3,4\n", {}, Header::kNoDoubt},
      {"user,city\nann,Oslo\nbo,Rome\n", {}, Header::kCannotTell}};
  const char delimiter = GENERATE(',', ';', '|', '\t', '\x01', ' ');
  for (const Case& expected : cases) {
    const std::string text = delimited(expected.table, delimiter);
    CAPTURE(text);
    const Detection detection = detected(text);
    CHECK(detection.fileFormat.names == expected.names);
    CHECK(detection.header == expected.remark);
    CHECK(detection.preambleBytes == (expected.names.empty() ? 0 : text.find('\n') + 1));
  }
}

TEST_CASE("a first row with a cell that comes again is data, and in doubt unless it may be prose") {
  const char delimiter = GENERATE(',', ';', '|', '\t', '\x01', ' ');
  const Detection detection = detected(delimited("ann,many\nbo,1\nann,2\n", delimiter));
  CHECK(detection.fileFormat.names.empty());
  CHECK(detection.header == (delimiter == ' ' ? Header::kNoDoubt : Header::kCannotTell));
}

TEST_CASE("a lone row of names is a header in CSV") {
  CHECK(detected("user,city\n").fileFormat.names == Strings{"user", "city"});
}

TEST_CASE("only a file's own header limits how wide its rows are") {
  CHECK(detected("user,n\nann,1\n").fileFormat.mostColumns == 2);
  CHECK(detected("ann,1\nbo,2\n").fileFormat.mostColumns == 0);
  CHECK(detected("ann,1\nbo,2\n", {.columns = {"user", "n"}}).fileFormat.mostColumns == 0);
}

TEST_CASE("narrower lines above a header are titles") {
  const std::string rows = "ann,1,2\nbo,3,4\ncy,5,6\n";
  const std::vector<std::pair<std::string, Strings>> cases = {
      {"Sales\n", {"Sales"}},
      {"Sales\n\nMarch\r\n", {"Sales", "March"}},
      {"Sales,,\n,,\n", {"Sales,,"}},
      {"Exported today, by Ann, for Bo\n", {"Exported today, by Ann, for Bo"}},
      {"sep=,\n", {"sep=,"}}};
  for (const auto& [above, titles] : cases) {
    CAPTURE(above);
    const std::string text = concat(above, "user,in,out\n", rows);
    const Detection detection = detected(text);
    CHECK(detection.titles == titles);
    CHECK(detection.fileFormat.header == "user,in,out");
    CHECK(text.substr(detection.preambleBytes) == rows);
  }
}

TEST_CASE("a header has at most ten titles, and a table with none has no titles") {
  const auto tableUnder = [](std::size_t titles, std::string_view header) {
    std::string text;
    for (std::size_t i = 0; i < titles; ++i) text += "Title\n";
    text += header;
    for (int row = 0; row < 30; ++row) text += concat("ann,", row, "\n");
    return text;
  };
  CHECK(detected(tableUnder(10, "user,n\n")).titles.size() == 10);
  CHECK(detected(tableUnder(11, "user,n\n")).preambleBytes == 0);
  CHECK(detected(tableUnder(1, "")).preambleBytes == 0);
}

TEST_CASE("each column shows its own decimal mark") {
  using enum DecimalMark;
  const std::vector<std::pair<std::string, std::vector<DecimalMark>>> cases = {
      {"0.5,1\n2.25,2\n", {kPoint, kUnspecified}},
      {"0,5;0.5\n2;2\n", {kComma, kPoint}},
      {"1.204,50\t1\n3\t2\n", {kComma, kEither}},
      {"1,204.50\t1,204\n3\t2,500\n", {kPoint, kUnspecified}},
      {"1,204;1.204\n2,500;2.500\n", {kEither, kEither}},
      {"0,5;1\n0.5;2\n", {kEither, kEither}},
      {"1,5\t1\n3\t2\n", {kNeither, kUnspecified}},  // it may be a list
      {"1,5\t1\n2,5\t2\n", {kComma, kEither}}};
  for (const auto& [text, marks] : cases) {
    CAPTURE(text);
    CHECK(detected(text).fileFormat.columnMarks == marks);
  }
}

TEST_CASE("a decimal mark that is given holds for every column") {
  const Schema schema = schemaOf(detected("a;b\n0,5;0.5\n", {.decimalMark = DecimalMark::kPoint}).fileFormat);
  REQUIRE(schema.fields().size() == 2);
  for (const Field& field : schema.fields()) CHECK(schema.decimalMarkOf(field.slot) == DecimalMark::kPoint);
}

TEST_CASE("a query's names do not change how a file that leaves no doubt is read") {
  for (const auto& sample : kSamples) {
    const Detection unasked = detected(sample.second);
    for (const char* name : {"user", "n", "status", "time", "Invalid", "The", "INFO", "bo", "GET"}) {
      CAPTURE(sample.second, name);
      const Detection asked = detected(sample.second, {.queryNames = {name}});
      CHECK(asked.fileFormat == unasked.fileFormat);
      CHECK(asked.preambleBytes == unasked.preambleBytes);
    }
  }
}

TEST_CASE("a first row that is in doubt is the header if the query names a cell of it") {
  struct Case {
    std::string text;
    std::string name;
    std::string header;
  };
  const std::vector<Case> cases = {{"user,city\nann,Oslo\nbo,Rome\n", "city", "user,city"},
                                   {"User,City\nann,Oslo\nbo,Rome\n", "city", "User,City"},
                                   {"user,url\nann,/a\nbo,/b\n", "path", "user,url"},
                                   {"region,2023\nnorth,1\nsouth,3\n", "region", "region,2023"},
                                   {"user\nann\nbo\n", "user", "user"},
                                   {"user,city\nann,Oslo\nbo,Rome\n", "country", ""},
                                   {"user,city\nann,Oslo\nbo,Rome\n", "Oslo", ""},
                                   {"ann,Oslo\nbo,Rome\ncy,Oslo\n", "Oslo", ""},
                                   {"2024-03-04,user\n2024-03-05,host\n", "user", ""}};
  for (const Case& expected : cases) {
    CAPTURE(expected.text, expected.name);
    CHECK(detected(expected.text).fileFormat.header.empty());
    CHECK(detected(expected.text, {.queryNames = {expected.name}}).fileFormat.header == expected.header);
  }
}

TEST_CASE("a header that was asked for calls for no remark") {
  const std::string text = "user,n\nann,1\n";
  CHECK(detected(text, {.queryNames = {"n"}}).header == Header::kNoDoubt);
  CHECK(detected(text, {.header = true}).header == Header::kNoDoubt);
  CHECK(detected(text, {.queryNames = {"other"}}).header == Header::kDetected);
}

TEST_CASE("a sample that ends inside a quoted cell is too short") {
  CHECK(needsLongerSample("a,1\nb,\"two\n"));
  CHECK_FALSE(needsLongerSample("a,1\nb,\"two\nlines\"\n"));
  CHECK_FALSE(needsLongerSample("a,1\nb,5\" disk\n"));
}

}  // namespace
}  // namespace logmill
