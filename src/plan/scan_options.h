// The scan turns lines into records with fields. These options add fields to those that a file's format gives.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "format/file_format.h"
#include "format/line_pattern.h"
#include "format/schema.h"
#include "functions/geoip.h"
#include "plan/definitions.h"
#include "plan/expression.h"
#include "value/calendar.h"

namespace logmill {

// A test of what kind of log a file is. Every member that is set must hold.
struct SchemaTest {
  std::vector<std::string_view> fields{};  // The log has all of these.
  std::optional<bool> isWebLog{};
  std::optional<bool> hasTime{};  // Every record has a time.
  bool hasMessages = false;       // The log has levels or messages.
  std::size_t leastColumns = 0;
  std::optional<std::size_t> columns{};
  bool isSurelyWide = false;  // The first rows already have `leastColumns`, and no header says what they are.

  [[nodiscard]] bool holdsFor(const Schema& schema) const;
};

// A name that stands for a different field in each kind of log.
struct FieldAlias {
  struct Choice {
    SchemaTest test;
    std::string_view field;
  };

  std::string_view name;
  std::vector<Choice> choices;

  // The field of the first choice whose test holds.
  [[nodiscard]] std::optional<std::string> fieldIn(const Schema& schema) const;
};

// All plans that read the input together share one of these.
struct ScanOptions {
  std::size_t minFields = 0;
  std::shared_ptr<const LinePattern> extract{};
  std::optional<FieldAlias> alias{};
  Definitions definitions{};
  // Says whether a log of another format gets the web fields too, since it has fields of their names.
  std::function<bool(const Schema& schema)> isTakenAsWebLog{};
  // The plan is for web logs, so the text of any other log is not searched for the fields that it lacks.
  bool needsWebLog = false;
  std::shared_ptr<const GeoIpDatabases> geoIp{};
  // These three say where a record's time is, and how to read it.
  std::optional<Expression> timeField{};
  std::string timeFormat{};
  std::optional<Zone> inputZone{};
  Zone outputZone{};
  // Only records with a level can pass the filter, so it is no mistake if a web log among the inputs has none.
  bool testsLevel = false;
  bool hasArrayItems = false;  // The plan has an --each.

  // Whether every record has a field of this name, or --extract gives one.
  [[nodiscard]] bool provides(std::string_view name) const;
  // Returns whether the name is a GeoIP field, such as `country`, that can be looked up from `ip`.
  [[nodiscard]] bool hasGeoIpField(std::string_view name, const Schema& schema) const;
  // The format's schema, with the fields that the path and these options add.
  [[nodiscard]] Schema schemaFor(const FileFormat& fileFormat, std::string_view path) const;
};

}  // namespace logmill
