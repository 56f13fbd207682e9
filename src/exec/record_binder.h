// A RecordBinder binds names to the fields of one schema, and parses the batches that give those fields their values.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/batch.h"
#include "base/counters.h"
#include "base/error.h"
#include "base/rows.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "exec/binder.h"
#include "exec/node.h"
#include "format/field.h"
#include "format/parser.h"
#include "format/schema.h"
#include "plan/comparison.h"
#include "plan/expression.h"
#include "plan/plan.h"
#include "plan/scan_options.h"
#include "value/calendar.h"
#include "value/timestamp.h"

namespace logmill {

// A usage error for a field that the schema lacks. A command may catch it to give a better message.
class UnknownField : public Error {
 public:
  explicit UnknownField(const std::string& name)
      : Error(ExitCode::kUsage, concat("unknown field ", quote(name))), name_(name) {}

  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  std::string name_;
};

// Like UnknownField, for a query that needs each record's time.
class UnknownTime : public Error {
 public:
  UnknownTime() : Error(ExitCode::kUsage, "no field is known to hold the time") {}
};

// What a worker notices about its records' values, besides the result. The command decides which warnings to give.
struct ValueStats {
  std::uint64_t goodTimes = 0;
  std::uint64_t ambiguousTimes = 0;
  std::string ambiguousTime;  // The first such time.
  std::string unclearNumber;  // The first number that depends on the decimal mark.
  LevelStats levels;
  // A --where condition to suggest, which leaves out a counted row that looks like a row of totals.
  std::string withoutTotals;
  std::string skippedTotals;      // The label of such a row that was skipped.
  bool countedRepeats = false;    // A line that stands for several was counted as one.
  bool hasUnsureSeconds = false;  // A field has a duration's name, but its unit is not known.

  ValueStats& operator+=(const ValueStats& more) {
    goodTimes += more.goodTimes;
    ambiguousTimes += more.ambiguousTimes;
    if (ambiguousTime.empty()) ambiguousTime = more.ambiguousTime;
    if (unclearNumber.empty()) unclearNumber = more.unclearNumber;
    levels.known += more.levels.known;
    levels.missing += more.levels.missing;
    keepExample(levels.unknownValue, more.levels.unknownValue);
    keepExample(levels.unknownWord, more.levels.unknownWord);
    keepExample(withoutTotals, more.withoutTotals);
    keepExample(skippedTotals, more.skippedTotals);
    countedRepeats |= more.countedRepeats;
    hasUnsureSeconds |= more.hasUnsureSeconds;
    return *this;
  }
};

// Returns the parser for the times in a file.
TimeParser timeParserOf(const Schema& schema, const ScanOptions& options);

// Each worker has one for each file format. First bind all expressions, then call `start`. Then, for each batch, call
// `parse` and ask the nodes for their values.
class RecordBinder final : public Binder {
 public:
  struct FieldUse {
    std::string name;  // The name as the query spells it.
    Field::Presence presence;
    bool wasSeen;  // True if any record so far has had the field.
  };

  // Says which rows of a batch get values, which depends on how many queries share the binder.
  enum class Sharing : std::uint8_t {
    kOneQuery,    // Values are computed only for the rows that the query has kept.
    kSeveral,     // Values are computed for all records that --extract has kept.
    kAllRecords,  // Values are computed even for the records that --extract has rejected.
  };

  // All three arguments must outlive the binder.
  RecordBinder(const Schema& schema, const ScanOptions& options, Batch& batch);

  Node& bindAsLogged(const Expression& expression) override;
  Node& bindRecordTime() override;
  [[nodiscard]] bool isTimeField(const Expression& expression) const override {
    return options_.timeField && options_.timeField->canonical == expression.canonical;
  }
  [[nodiscard]] std::vector<Key> candidateFields(const Expression& condition) const override;
  void rejectAmbiguousWord(const Comparison& comparison) const override;
  LevelStats* levelStats() override { return &valueStats_.levels; }
  Node* bindUnknownLevel() override { return bindHidden(kUnknownLevelField); }

  // These give the record's time as it was logged, and a parser for it. A caller can thus read the time without
  // dropping the records in which it is bad.
  Node& bindLoggedTime();
  [[nodiscard]] TimeParser timeParser() const { return timeParserOf(schema_, options_); }
  // Whether the file's first records show where the time is, or the user has said so.
  [[nodiscard]] bool knowsTimeField() const;

  void start();
  // Parses the batch, and leaves active only the rows that are records.
  void parse(Sharing sharing);

  // The rows that have values, unless the batch was parsed for one query.
  [[nodiscard]] Rows records() const { return records_; }
  // Returns the lines of each batch as they were logged. The batch's own lines lose their envelope in parsing.
  const Texts& bindLoggedLines() { return loggedLines_ ? *loggedLines_ : loggedLines_.emplace(); }

  // The next five methods let an Unnest stage put a batch of items in the place of their records. An array must be
  // declared before its items are bound.
  void declareArray(const std::string& name, bool isJson);
  // Returns the captures of an array. The first is for the item, and the others are for its members.
  [[nodiscard]] ParseRequest requestOfArray(std::size_t array) { return requestFor(parserOfArray(array)); }
  // Returns all the texts from which nodes are computed. The binder must have been started.
  [[nodiscard]] std::vector<Texts*> leafTexts();
  // Call this once those texts have been replaced. With `isObserved`, the rows are records that no filter has seen yet.
  void restartBatch(const Selection& rows, Arena& scratch, bool isObserved = false);
  // Whether the query needs a member that no item has had so far.
  [[nodiscard]] bool lacksItemMember() const;

  Batch& batch() { return batch_; }

  [[nodiscard]] const Schema& schema() const { return schema_; }
  [[nodiscard]] const ScanOptions& options() const { return options_; }
  [[nodiscard]] const Origin& origin() const { return batch_.origin; }
  [[nodiscard]] bool sawRecord() const { return sawRecord_; }
  [[nodiscard]] std::vector<FieldUse> fieldUses() const;
  // Whether a record has been read, and each used field that is no more certain than `least` was in some record.
  [[nodiscard]] bool hasSeenFields(Field::Presence least = Field::Presence::kAlways) const;
  // Returns the number of columns or words without which a record is dropped.
  [[nodiscard]] std::size_t columnsNeeded() const;
  // Null unless `bindRecordTime` has been called.
  [[nodiscard]] Node* recordTime() const { return recordTime_; }
  [[nodiscard]] bool hasAssumedYear() const { return timeParser_ && timeParser_->hasAssumedYear(); }
  // The number of rows so far that look like a row of totals, and were noted as such in the value stats.
  [[nodiscard]] std::uint64_t rowsOfTotals() const { return rowsOfTotals_; }
  // Takes note of records that are known to be filtered, and are not read.
  void noteUnreadRecords(std::uint64_t withTimes);
  // Resets the value stats to an earlier copy, which undoes what later records have added.
  void restore(ValueStats earlier) { valueStats_ = std::move(earlier); }
  // Updates the value stats. Call it once the batch has its final verdicts.
  void noteVerdicts();
  [[nodiscard]] const ValueStats& valueStats() const { return valueStats_; }

 private:
  // The parser that fills a slot. Each array has its own, and they are numbered from kFirstArray on.
  enum class ParserKind : std::uint8_t { kFormat, kExtract, kFirstArray };
  static ParserKind parserOfArray(std::size_t array) {
    return static_cast<ParserKind>(static_cast<std::size_t>(ParserKind::kFirstArray) + array);
  }

  struct Captured {
    ParserKind parser;
    Slot slot;
    Node* node;
    bool wasSeen = false;
    bool isOptional = true;  // True if every use of the field is spelt NAME?.
  };

  struct Use {
    std::string name;
    Field::Presence presence;
    std::vector<Captured*> captures;
    Node* valueNode = nullptr;  // If set, its values show whether a record has the field, and not `captures`.
    bool hadValue = false;
    const Captured* item = nullptr;  // Set for a member of an item, which cannot be lacking until an item is seen.

    [[nodiscard]] bool isDue() const { return item == nullptr || item->wasSeen; }
    [[nodiscard]] bool wasSeen() const;
  };

  Node& bindLeaf(const Expression& leaf) override;
  Node& bindDefinition(const Expression& defined) override;
  bool readTime(std::string_view text, Instant& time) override;
  std::size_t readSameMinute(std::string_view model, const Column& in, Rows rows, Column& out) override;
  void noteUnclearNumber(std::string_view text) override;

  void noteUnreadTime(std::string_view text);
  [[nodiscard]] std::optional<std::string> nameFor(const Expression& field) const;
  [[nodiscard]] std::optional<Field> fieldFor(const Expression& field) const;
  Node& bindFileTime();
  Node& bindTimeIfAny();
  Node& bindArrayItem(const Expression& item);
  Node& bindException();
  Node& bindGeoIpField(const Expression& field);
  Node& bindFolder(const std::string& name, const Node::Traits& traits);
  Node& bindProvided(const std::string& name);
  Node& bindUsed(const std::string& name, const Field& field);
  // If `captures` is given, each slot that the field reads is added to it.
  Node& bindField(const Field& field, ParserKind parser = ParserKind::kFormat,
                  std::vector<Captured*>* captures = nullptr);
  Node* bindHidden(std::string_view name);
  void noteValues(Rows rows);
  void clearUnextracted();
  void noteTotals(Rows rows, Verdict verdict);
  [[nodiscard]] ParseRequest requestFor(ParserKind parser);
  [[nodiscard]] std::string_view timeLayout() const override;

  const Schema& schema_;
  const ScanOptions& options_;
  Batch& batch_;

  std::deque<Captured> captured_;
  std::unordered_map<const Node*, Captured*> captureOf_;
  std::vector<Use> uses_;
  struct Array {
    bool isJson;
    std::vector<Captured*> ofItem{};  // It holds the one capture of the whole item.
  };
  std::vector<Array> arrays_;
  std::unique_ptr<Parser> parser_;
  std::unique_ptr<Parser> extractor_;
  std::optional<TimeParser> timeParser_;
  Node* recordTime_ = nullptr;

  bool usesRepeats_ = false;
  Node* repeats_ = nullptr;  // Set if a line may stand for several, and the query does not use `repeats`.

  Selection records_;
  std::optional<Texts> loggedLines_;
  bool sawRecord_ = false;
  std::uint64_t rowsOfTotals_ = 0;
  ValueStats valueStats_;
};

}  // namespace logmill
