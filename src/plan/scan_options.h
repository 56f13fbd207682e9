// What makes a line a record with fields, beyond its reading.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "format/file_format.h"
#include "format/line_pattern.h"
#include "format/schema.h"
#include "functions/places.h"
#include "plan/definitions.h"
#include "plan/expression.h"
#include "value/calendar.h"

namespace logmill {

// A name that stands for whichever field suits a file, or for none.
struct Role {
  std::string_view name;
  std::optional<std::string> (*fieldIn)(const Schema& schema);
};

// All queries of a run share these.
struct ScanOptions {
  std::size_t minFields = 0;
  std::shared_ptr<const LinePattern> extract{};
  std::optional<Role> role{};
  Definitions definitions{};
  // For a log that is none by its format, but has web fields of its own or from the definitions.
  std::function<bool(const Schema& schema)> isTakenAsWebLog{};

  // The command is for web logs, so it does not search the text of any other log for the fields that it lacks.
  bool needsWebLog = false;

  std::shared_ptr<const PlaceDatabases> places{};

  // Where a record's time is, and how to read it.
  std::optional<Expression> timeField{};
  std::string timeFormat{};
  std::optional<Zone> inputZone{};

  // Whether the name is one that every record has, or that --extract gives.
  [[nodiscard]] bool provides(std::string_view name) const;

  // Whether the name is of a place that is looked up from `ip`.
  [[nodiscard]] bool hasPlace(std::string_view name, const Schema& schema) const;

  // With the fields that the path and these options add.
  [[nodiscard]] Schema schemaFor(const FileFormat& fileFormat, std::string_view path) const;
};

}  // namespace logmill
