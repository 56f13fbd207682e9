// The fields that a reading gives, and what a name in a query means among them.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "format/field.h"
#include "format/file_format.h"
#include "format/parser.h"
#include "functions/catalog.h"
#include "value/number.h"

namespace logmill {

class Schema {
 public:
  struct Traits {
    bool isOpen = false;  // later records may bring fields that the first ones lack
    bool timesAreUtc = false;
    std::string timeLayout{};  // for strptime, if the format has its own
    bool hasPairs = false;     // a name that it lacks is looked for in the text of each record
  };

  Schema(FileFormat fileFormat, Fields fields, Traits traits)
      : fileFormat_(std::move(fileFormat)), fields_(std::move(fields)), traits_(std::move(traits)) {}

  [[nodiscard]] const FileFormat& fileFormat() const { return fileFormat_; }
  [[nodiscard]] const Fields& fields() const { return fields_; }
  [[nodiscard]] const Traits& traits() const { return traits_; }
  // Those that the file does not log itself.
  void addFolders(std::span<const std::string> names);

  // Fields that the user makes. The file is then taken to log them, but `find` still gives only its own.
  void addMade(std::span<const std::string> names) { made_.assign(names.begin(), names.end()); }

  [[nodiscard]] bool isMade(std::string_view name) const;

  // Leaves it only the pairs that its first records have.
  void closePairs() { traits_.hasPairs = false; }

  // Makes it a web log, in which the words that it lacks are missing.
  void addWebWords();

  [[nodiscard]] bool isWeb() const;
  // No format was recognised.
  [[nodiscard]] bool isUnstructured() const;

  // The field that a query means by `name`.
  [[nodiscard]] std::optional<Field> find(std::string_view name) const;
  // Whether there is reason to expect values in it.
  [[nodiscard]] bool logs(std::string_view name) const;
  // The time of a record, where the query does not say which field holds it.
  [[nodiscard]] std::optional<Field> timeField() const;
  // The same, with the zone that another field of the record states for it.
  [[nodiscard]] std::optional<Field> zonedTimeField() const;
  // The same for a field whose name states a zone, as "Time (UTC+01:00)" and "time_utc" do. Nothing for any other.
  [[nodiscard]] std::optional<Field> inZoneOfItsName(const Field& time) const;

  // Those that the file is known to have, for people.
  [[nodiscard]] std::vector<std::string> fieldNames() const;

  [[nodiscard]] DecimalMark decimalMarkOf(const Slot& slot) const;

 private:
  [[nodiscard]] std::optional<Field> listedOrDerived(std::string_view name) const;

  FileFormat fileFormat_;
  Fields fields_;
  Traits traits_;
  std::vector<std::string> made_;
};

// The names that a record's time goes by, likeliest first.
inline constexpr auto kTimeNames =
    std::to_array<std::string_view>({"timestamp", "@timestamp", "ts", "datetime", "date_time", "date time", "time",
                                     "time_iso8601", "time_local", "created_at", "date", "day"});

// The names that every web log answers to.
inline constexpr auto kWebWords =
    std::to_array<std::string_view>({"ip", "user", "time", "request", "method", "url", "path", "query", "protocol",
                                     "status", "bytes", "referer", "ua", "host", "duration", "xff", "client_ip"});

// A field that any schema has if it has the source and no field of that name.
struct Derivation {
  std::string_view name;
  std::string_view source;
  Function function;
};

std::span<const Derivation> derivations();

// Whether a field called `source` would give `name`, as `url` gives `path` and itself.
bool givesField(std::string_view source, std::string_view name);

}  // namespace logmill
