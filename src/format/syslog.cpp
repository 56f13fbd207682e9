// Syslog: RFC 5424, RFC 3164 with or without its priority, and rsyslog's files with RFC 3339 times.
#include "base/text.h"
#include "format/format.h"
#include "format/pattern.h"

namespace logmill {
namespace {

constexpr std::string_view kPattern =
    R"re(^(?:<({pri}\d{1,3})>)?(?:1 ({time}\d{4}-[^ ]+|-) ({host}[^ ]+) ({app}[^ ]+) ({pid}[^ ]+) ({msgid}[^ ]+) )re"
    R"re(({data}-|(?:\[[^\]\\]*(?:\\.[^\]\\]*)*\])+)(?: ({message}.*)|$)|)re"
    R"re(({time}[A-Z][a-z][a-z] +\d\d? \d\d:\d\d:[\d.]+|\d{4}-\d\d-\d\dT[-+:.\dZ]+) )re"
    R"re((?:({host}[^ :\[]+(?::+[^ :\[]+)*) +)?(?:({app}[^ :\[]+)(?:\[({pid}[^\]]*)\])?: ?)?({message}.*)))re";

const std::shared_ptr<PatternLayout>& layout() {
  static const auto shared = [] {
    auto syslog = PatternLayout::ofFormat("syslog", kPattern);
    for (Field& field : syslog->fields) field.isTime = field.name == "time";
    syslog->skipsIndented = true;
    return syslog;
  }();
  return shared;
}

// Many other logs start with an ISO time, so there the line must also have a host and a tag.
bool isSyslogLine(std::string_view line) {
  if (line.size() < 16) return false;
  if (line[4] == '-' && line[10] == 'T') {
    std::string_view rest = line;
    takeUntil(rest, ' ');
    takeUntil(rest, ' ');
    return takeUntil(rest, ' ').ends_with(':') && layout()->matches(line);
  }
  return (line[0] == '<' || (line[3] == ' ' && contains(line.substr(0, 10), ":"))) && layout()->matches(line);
}

Reading open(const Sample& /*sample*/, const FormatOptions& /*options*/) { return {layout()}; }

}  // namespace

const Format kSyslogFormat{countLines<isSyslogLine>, open};

}  // namespace logmill
