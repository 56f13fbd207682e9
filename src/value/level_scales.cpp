#include "value/level_scales.h"

#include <optional>

#include "base/text/text.h"

namespace logmill {

std::span<const LevelScale> levelScales() {
  using enum Level;
  static const std::vector<LevelRange> kSyslog = {{0, 2, kFatal},  {3, 3, kError}, {4, 4, kWarn},
                                                  {5, 5, kNotice}, {6, 6, kInfo},  {7, 7, kDebug}};
  static const std::vector<LevelRange> kUpFromTrace = {{0, 0, kTrace}, {1, 1, kDebug}, {2, 2, kInfo},
                                                       {3, 3, kWarn},  {4, 4, kError}, {5, 5, kFatal}};
  // clang-format off
  static const std::vector<LevelScale> kScales = {
    // OpenTelemetry
    {"severityNumber severity_number", "",
     {{1, 4, kTrace}, {5, 8, kDebug}, {9, 12, kInfo}, {13, 16, kWarn}, {17, 20, kError}, {21, 24, kFatal}},
     R"({"timeUnixNano":"1709287200000000000","severityNumber":20})"},
    // Python's logging
    {"levelno", "",
     {{1, 9, kTrace}, {10, 19, kDebug}, {20, 29, kInfo}, {30, 39, kWarn}, {40, 49, kError}, {50, 59, kFatal}},
     R"({"name":"shop","levelno":40})"},

    // journald, GELF, and the fields that shippers make of a syslog header
    {"PRIORITY", "MESSAGE|__REALTIME_TIMESTAMP|SYSLOG_IDENTIFIER|_PID", kSyslog, R"({"PRIORITY":"3","MESSAGE":"no stock"})"},
    {"level", "short_message|facility", kSyslog, R"({"version":"1.1","short_message":"no stock","level":3})"},
    {"severity", "facility", kSyslog, R"({"facility":1,"severity":3})"},
    {"log.syslog.severity.code", "log.syslog", kSyslog, R"({"log":{"syslog":{"severity":{"code":3}}}})"},

    // Google Cloud Logging
    {"severity", "textPayload|jsonPayload|protoPayload|logName|insertId",
     {{100, 100, kDebug}, {200, 200, kInfo}, {300, 300, kNotice}, {400, 400, kWarn}, {500, 500, kError}, {600, 800, kFatal}},
     R"({"severity":500,"textPayload":"no stock"})"},
    // Monolog
    {"level", "channel context|channel extra",
     {{100, 100, kDebug}, {200, 200, kInfo}, {250, 250, kNotice}, {300, 300, kWarn}, {400, 400, kError}, {500, 600, kFatal}},
     R"({"message":"no stock","context":{},"level":400,"channel":"shop"})"},
    // Nextcloud and ownCloud
    {"level", "reqId remoteAddr app",
     {{0, 0, kDebug}, {1, 1, kInfo}, {2, 2, kWarn}, {3, 3, kError}, {4, 4, kFatal}},
     R"({"reqId":"9c1d","level":3,"remoteAddr":"192.0.2.1","app":"core"})"},
    // The Windows event log
    {"Level", "ProviderName|EventID|EventRecordID",
     {{0, 0, kInfo}, {1, 1, kFatal}, {2, 2, kError}, {3, 3, kWarn}, {4, 4, kInfo}, {5, 5, kTrace}},
     R"({"Id":7,"Level":2,"ProviderName":"Disk"})"},
    // .NET's own logging
    {"LogLevel", "Category EventId", kUpFromTrace, R"({"EventId":1,"LogLevel":4,"Category":"Shop"})"},
    // Azure Application Insights
    {"severityLevel", "itemType|operation_Id|customDimensions",
     {{0, 0, kTrace}, {1, 1, kInfo}, {2, 2, kWarn}, {3, 3, kError}, {4, 4, kFatal}},
     R"({"itemType":"trace","severityLevel":3})"},
    // FoundationDB, whose multiples of ten differ from pino's
    {"Severity", "Machine Type",
     {{0, 5, kDebug}, {10, 10, kInfo}, {20, 30, kWarn}, {40, 40, kError}},
     R"({"Severity":"40","Type":"DiskFull","Machine":"192.0.2.1:4500"})"},

    // Serilog's compact JSON
    {"@t", "@mt|@m", {}, R"({"@t":"2024-03-01T10:00:00Z","@mt":"Opened"})", kInfo},
  };
  // clang-format on
  return kScales;
}

std::string_view chooseLevel(std::span<const std::string_view> values, std::span<const LevelSource> sources) {
  // The more reliably a value gives the level, the lower its rank.
  enum Rank : std::uint8_t { kKnownName, kOnScale, kUnknownName, kBareNumber, kImplied, kNothing };
  Rank best = kNothing;
  std::string_view chosen = kEmpty;
  for (std::size_t i = 0; i < values.size() && best > kKnownName; ++i) {
    const std::string_view value = values[i];
    const auto& [scale, printsAsLogged] = sources[i];
    // Google Cloud writes DEFAULT for a record with no level.
    if (isMissing(value) || (value == "DEFAULT" && !printsAsLogged)) continue;
    const auto consider = [&](Rank rank, std::string_view level) {
      if (rank >= best) return;
      best = rank;
      chosen = level;
    };
    if (scale != nullptr && scale->ranges.empty()) {
      consider(kImplied, nameOf(Level::kInfo));
    } else if (const std::optional<Level> onScale =
                   scale != nullptr ? levelOnScale(value, scale->ranges) : std::nullopt) {
      consider(kOnScale, nameOf(*onScale));
    } else {
      const std::optional<Level> level = levelOf(value);
      consider(isDigit(value[0]) ? kBareNumber : (level ? kKnownName : kUnknownName),
               level && !printsAsLogged ? nameOf(*level) : value);
    }
  }
  return chosen;
}

}  // namespace logmill
