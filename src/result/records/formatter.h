// Turns the records that a Project stage prints into text.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/batch.h"
#include "base/rows.h"
#include "exec/node.h"
#include "exec/record_binder.h"
#include "output/result.h"
#include "output/writers.h"
#include "plan/expression.h"
#include "plan/plan.h"
#include "result/records/redactor.h"
#include "result/records/second_parser.h"
#include "result/records/terminal_view.h"
#include "value/column.h"

namespace logmill {

// How all records of a run are printed.
struct RecordLayout {
  enum class Shape : std::uint8_t {
    kWhole,    // The one value is printed as it is.
    kTsv,      // The values are printed as a row of TSV.
    kByLines,  // `lines` renders the values.
    kEncoded,  // The values are encoded with appendValue, for a writer that must see all rows.
  };

  const ProjectStage& project;
  OutputOptions options;
  bool isOnTerminal = false;
  std::size_t commonFolderSize = 0;  // A terminal leaves this many bytes out of the start of each file's name.
  std::vector<std::string> highlighted{};
  std::vector<Expression> values{};
  Shape shape = Shape::kWhole;
  const LineWriter* lines = nullptr;
};

// Each worker has one for each file format. Its rows are those of the binder's current batch.
class RecordFormatter {
 public:
  RecordFormatter(const RecordLayout& layout, RecordBinder& binder);
  // After a Series stage there are only carried values, which may include the text that the other constructor gives.
  RecordFormatter(const RecordLayout& layout, Binder& binder);

  // Drops the rows that have a bad value.
  void check(RowStates& states);
  // Call this with the rows that are to be printed, and then `append` for each. A bad value is printed as missing.
  void prepare(Rows rows);
  void append(Row row, std::string& out);

 private:
  std::vector<Node*> bindValues(Binder& binder) const;
  void parseRedacted(Rows rows);
  [[nodiscard]] Value valueAt(std::size_t index, Row row) const;
  void appendWhole(Row row, std::string& out);

  const RecordLayout& layout_;
  RecordBinder* binder_ = nullptr;
  bool isAlreadyPrinted_ = false;
  std::vector<Node*> checked_;
  // With --redact, the printed values come from the redacted record, so that no expression can show a secret.
  std::optional<Redactor> redactor_;
  std::unique_ptr<SecondParser> ofRedacted_;
  std::vector<Node*> printed_;
  std::optional<TerminalView> view_;

  Rows rows_;                 // The rows that have values.
  PerRow<bool> hasValues_{};  // False if redaction has left a text that is not of the file's format.
  std::vector<const Column*> columns_;
  std::vector<Value> cells_;
};

}  // namespace logmill
