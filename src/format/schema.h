// A schema lists the fields of a file format, and resolves the names in a query to them.
#pragma once

#include <array>
#include <cstdint>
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
    bool isOpen = false;  // Later records may have fields that the first ones lack.
    bool timesAreUtc = false;
    std::string timeLayout{};  // The format's own layout of times, for strptime. May be empty.
    bool hasPairs = false;     // An unknown name is looked for as NAME=value in the text of each record.
  };

  Schema(FileFormat fileFormat, Fields fields, Traits traits)
      : fileFormat_(std::move(fileFormat)), fields_(std::move(fields)), traits_(std::move(traits)) {
    indexNames();
  }

  [[nodiscard]] const FileFormat& fileFormat() const { return fileFormat_; }
  [[nodiscard]] const Fields& fields() const { return fields_; }
  [[nodiscard]] const Traits& traits() const { return traits_; }
  // Returns what `fieldNamed` would, without a pass over a wide table's fields for each name.
  [[nodiscard]] const Field* listed(std::string_view name) const;

  // Replaces the field of exactly that name, or adds this one.
  void set(Field field) {
    setField(fields_, std::move(field));
    indexNames();
  }
  // Adds fields that take their values from folders in the file's path, except for names that the file logs itself.
  void addFolders(std::span<const std::string> names);

  // Declares the fields that the user defines. `logs` is then true for them, but `find` still returns only the file's
  // own fields.
  void addUserDefined(std::span<const std::string> names) { userDefined_.assign(names.begin(), names.end()); }

  [[nodiscard]] bool isUserDefined(std::string_view name) const;

  // Limits the NAME=value fields to those that the first records have.
  void closePairs() { traits_.hasPairs = false; }

  // Makes this the schema of a web log. Names in the web vocabulary that the file lacks become missing fields.
  void addWebWords();

  [[nodiscard]] bool isWeb() const;
  // Whether no format was recognised, so that the lines are only text or words.
  [[nodiscard]] bool isUnstructured() const;

  // Returns the field that a query means by `name`.
  [[nodiscard]] std::optional<Field> find(std::string_view name) const;
  // Whether there is reason to expect values in the field called `name`.
  [[nodiscard]] bool logs(std::string_view name) const;
  // Returns the field with a record's time, for a query that does not name one.
  [[nodiscard]] std::optional<Field> timeField() const;
  // Returns `timeField` combined with its zone, if the field's name or another field of the record states one.
  [[nodiscard]] std::optional<Field> zonedTimeField() const;
  // Returns `time` combined with the zone that its name states, as in "Time (UTC+01:00)" or "time_utc", or nullopt.
  [[nodiscard]] std::optional<Field> inZoneOfItsName(const Field& time) const;

  // Returns the names of the fields that the file is known to have, to show to the user.
  [[nodiscard]] std::vector<std::string> fieldNames() const;

  [[nodiscard]] DecimalMark decimalMarkOf(const Slot& slot) const;

 private:
  void indexNames();
  [[nodiscard]] std::optional<Field> listedOrDerived(std::string_view name) const;

  FileFormat fileFormat_;
  Fields fields_;
  std::vector<std::pair<std::uint64_t, std::size_t>> byName_;  // The hash of each name with its position, sorted.
  Traits traits_;
  std::vector<std::string> userDefined_;
};

// The usual names of a record's time, likeliest first.
inline constexpr auto kTimeNames =
    std::to_array<std::string_view>({"timestamp", "@timestamp", "ts", "datetime", "date_time", "date time", "time",
                                     "time_iso8601", "time_local", "created_at", "date", "day"});

// The web vocabulary: the field names that work in every web log.
inline constexpr auto kWebWords =
    std::to_array<std::string_view>({"ip", "user", "time", "request", "method", "url", "path", "query", "protocol",
                                     "status", "bytes", "referer", "ua", "host", "duration", "xff", "client_ip"});

// A derived field. A schema gets it if it has the source field, and no field of this name.
struct Derivation {
  std::string_view name;
  std::string_view source;
  Function function;
};

std::span<const Derivation> derivations();

// Whether a field called `source` would provide `name`. For example, `url` provides `path` and `url`.
bool givesField(std::string_view source, std::string_view name);

}  // namespace logmill
