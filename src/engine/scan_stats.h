// What a run learns about its input besides the result. It is plain data: the command decides what to report.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "exec/record_binder.h"
#include "format/field.h"
#include "format/schema.h"

namespace logmill {

// The file in which something was found.
struct SourceFile {
  std::size_t fileNumber = SIZE_MAX;
  std::string fileName{};
  std::shared_ptr<const Schema> schema{};  // Null if nothing was found.
  std::vector<std::string> firstRow{};     // The first data row, if the file is a table.

  // Becomes `other` if that comes earlier in the input, and returns whether it did.
  bool keepFirst(const SourceFile& other);
};

struct ScanStats {
  struct FieldUse {
    SourceFile source;
    Field::Presence presence = Field::Presence::kAlways;
    bool wasSeen = false;   // Whether any record had the field.
    bool isNeeded = false;  // False for the level of web logs, if a test of levels filters their records.
  };

  SourceFile firstFile;
  bool sawRecord = false;
  std::map<std::string, FieldUse> fields;  // Keyed by the field's name in the query.
  // Like `fields`, but for each format separately. The key is the field's name and the format's name.
  std::map<std::pair<std::string, std::string>, FieldUse> fieldsByFormat;
  ValueStats valueStats;

  // Adds what a binder has seen. Call it when the worker has finished with the binder.
  void add(const SourceFile& source, const RecordBinder& binder);

  [[nodiscard]] bool wasSeen(std::string_view field) const;
  // Whether the records of one format lack a field that they do not need, and that another format has.
  [[nodiscard]] bool isExcused(std::string_view field, const FieldUse& inFormat) const {
    return !inFormat.wasSeen && !inFormat.isNeeded && wasSeen(field);
  }
  // Whether no field would be reported as absent. A name that a format cannot verify must be in each format's records.
  [[nodiscard]] bool hasSeenAllFields() const;
};

}  // namespace logmill
