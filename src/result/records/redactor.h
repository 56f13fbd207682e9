// Implements --redact, which takes secrets and the ends of addresses out of a record, and keeps its syntax.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "base/rows.h"
#include "exec/node.h"
#include "exec/record_binder.h"
#include "format/file_format.h"
#include "format/structured/json.h"

namespace logmill {

// Each worker has one for each file format.
class Redactor {
 public:
  explicit Redactor(RecordBinder& binder);

  // Returns the record as it was logged, envelopes included, but redacted. `row` is one of `rows`, which are rows of
  // the binder's batch.
  std::string redact(Rows rows, Row row);

 private:
  void addRow(std::string_view record, std::string& out);
  // `depth` is the number of quoted strings that the text was decoded from.
  std::string redactValue(std::string_view value, bool isSecret, std::size_t depth);
  void addLines(std::string_view text, std::size_t depth, std::string& out);
  void addJson(std::string_view json, bool isSecret, std::size_t depth, std::string& out);
  void addPairs(std::string_view line, std::size_t depth, std::string& out);
  // Adds a string in its quotes, and returns its value as it was logged.
  std::string addQuoted(std::string_view logged, bool isSecret, std::size_t depth, std::string& out);
  void addText(std::string_view text, std::string& out);

  const FileFormat& fileFormat_;
  const Texts& lines_;
  std::vector<Node*> secretFields_;      // Secret fields that have no label in a record, such as `user`.
  std::vector<bool> isSecretColumn_;     // Empty unless the records are delimited rows.
  std::vector<std::string_view> words_;  // The values of those fields that are not a piece of the current record.
  JsonSyntax json_;
  Arena scratch_;
};

}  // namespace logmill
