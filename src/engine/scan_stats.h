// What a run learns of its input besides the answer. It is plain data: the command decides what to say of it.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "exec/record_binder.h"
#include "exec/value_stats.h"
#include "format/field.h"
#include "format/schema.h"

namespace logmill {

// Where something was found. Of several places, the first in input order is kept.
struct SourceFile {
  std::size_t fileNumber = SIZE_MAX;
  std::string fileName{};
  std::shared_ptr<const Schema> schema{};  // null for no place
  std::vector<std::string> firstRow{};     // of a table's data

  // Whether it became `other`.
  bool keepFirst(const SourceFile& other);
};

struct ScanStats {
  struct FieldUse {
    SourceFile source;
    Field::Presence presence = Field::Presence::kAlways;
    bool isHeld = false;
  };

  SourceFile firstFile;
  bool sawRecord = false;
  std::map<std::string, FieldUse> fields;  // by the query's name for them
  // The same for each format alone, by that name and the format's.
  std::map<std::pair<std::string, std::string>, FieldUse> fieldsByFormat;
  ValueStats valueStats;

  // What a binder has seen, when its worker is done with it.
  void add(const SourceFile& source, const RecordBinder& binder);

  [[nodiscard]] bool isHeld(std::string_view field) const;
};

}  // namespace logmill
