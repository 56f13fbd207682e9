// Runs a Project stage on batches of records: it picks those to print, and makes their texts and their sort keys.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/batch.h"
#include "base/rows.h"
#include "exec/binder.h"
#include "exec/filter.h"
#include "exec/node.h"
#include "exec/record_binder.h"
#include "output/result.h"
#include "output/writers.h"
#include "plan/expression.h"
#include "plan/plan.h"
#include "result/records/redactor.h"
#include "result/records/terminal_view.h"
#include "value/column.h"

namespace logmill {

// How all records of a run are printed.
struct RecordLayout {
  enum class Mode : std::uint8_t {
    kWhole,       // The one value is printed as it is.
    kTsv,         // The values are printed as a row of TSV.
    kLineWriter,  // `lines` renders the values.
    kEncoded,     // The values are encoded with appendValue, for a writer that must see all rows.
  };

  const ProjectStage& project;
  OutputOptions options;
  bool isOnTerminal = false;
  std::size_t commonFolderSize = 0;  // A terminal leaves this many bytes out of the start of each file's name.
  std::vector<std::string> highlighted{};
  std::vector<Expression> values{};
  Mode mode = Mode::kWhole;
  const LineWriter* lines = nullptr;
};

// A second parser for a file's records. It has a batch of its own, so nothing that it reads is counted.
struct SecondParser {
  // The schema and the options of `first` must outlive this parser.
  explicit SecondParser(const RecordBinder& first) : binder(first.schema(), first.options(), batch) {}

  Batch batch;
  RecordBinder binder;
};

// Turns records into text. Each worker has one for each file format. Its rows are those of the binder's batch.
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
  std::unique_ptr<SecondParser> redacted_;
  std::vector<Node*> printed_;
  std::optional<TerminalView> view_;

  Rows rows_;                 // The rows that have values.
  PerRow<bool> hasValues_{};  // False if redaction has left a text that is not of the file's format.
  std::vector<const Column*> columns_;
  std::vector<Value> cells_;
};

// Binds a sort column, which sorts by number or time where the value is one, and otherwise by text.
Node& bindSortColumn(const Expression& column, Binder& binder);

// A Filter and a Project stage, bound to the batches of one binder.
class BoundProjection {
 public:
  // The binder is a RecordBinder, or that of the stages after a Series stage.
  template <typename SomeBinder>
  BoundProjection(const FilterStage& filter, const RecordLayout& layout, SomeBinder& binder)
      : project_(layout.project), filter_(filter, binder), formatter_(layout, binder) {
    for (const SortColumn& column : project_.orderBy) sortedBy_.push_back(&bindSortColumn(column.by, binder));
  }

  // Leaves only the matches selected.
  void select(RowStates& states);

  RecordFormatter& formatter() { return formatter_; }

  // In a timeline, a record with no time has an empty key.
  [[nodiscard]] std::string sortKeyOf(Rows rows, Row row) const;

 private:
  const ProjectStage& project_;
  Filter filter_;
  RecordFormatter formatter_;
  std::vector<Node*> sortedBy_;
};

}  // namespace logmill
