// The workers' part of a Series stage: it filters records, and encodes those that remain for the sorter.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/arena.h"
#include "base/batch.h"
#include "engine/consumer.h"
#include "exec/filter.h"
#include "exec/node.h"
#include "exec/record_binder.h"
#include "exec/unnest.h"
#include "plan/plan.h"
#include "result/partitioned_sorter.h"
#include "result/records/projection.h"
#include "result/series/encoding.h"

namespace logmill {

// Each worker has one for each file format.
class SeriesEncoder final : public Operator {
 public:
  // `layout` is needed only for a carried value that is the printed record. All arguments must outlive the encoder.
  SeriesEncoder(const FilterStage& filter, const SeriesStage& stage, const RecordLayout* layout, RecordBinder& binder,
                PartitionedSorter& sorter, std::size_t worker);

  // Returns what is known about each carried value, as far as that still holds once it has left its file.
  [[nodiscard]] std::vector<Node::Traits> traits() const;
  // Whether the records are sorted by their times.
  [[nodiscard]] bool readsTimes() const { return time_ != nullptr; }
  // Calls `action` with the file's name when the first record is added to a series.
  void onFirstRecord(std::function<void(std::string_view file)> action) { onFirstRecord_ = std::move(action); }

  void take(RowStates& states, Arena& scratch) override;
  void check(RowStates& states, Arena& scratch) override;
  std::string contribution(RowStates& states, Arena& scratch) override;

 private:
  struct Carried {
    const CarriedValue& value;
    Node* node;  // Null if the value comes from `serialized_`.
    const Column* column = nullptr;
    Texts texts{};  // The text to encode for each value that is not a number.
  };

  Node* bindCarried(const CarriedValue& value);
  void serializeRecords(const RowStates& states, Arena& scratch);
  std::size_t collectTexts(Carried& carried, Rows rows, Arena& scratch) const;
  char* putPosition(Row row, char* to);
  char* putSeriesKey(Row row, char* to);
  char* putValue(const Carried& carried, Row row, char* to) const;
  // Returns the records of the active rows, which last until the next call.
  std::span<const PartitionedSorter::Record> encode(const RowStates& states, Arena& scratch);

  const SeriesStage& stage_;
  RecordBinder& binder_;
  PartitionedSorter& sorter_;
  std::size_t worker_;
  Filter filter_;
  std::vector<Node*> keys_;
  Node* time_ = nullptr;
  std::optional<RecordFormatter> formatter_;
  std::unique_ptr<Unnester> unnester_;
  std::vector<Carried> carried_;
  std::function<void(std::string_view file)> onFirstRecord_;

  std::vector<const Column*> keyColumns_;
  const Column* times_ = nullptr;
  Column serialized_;  // Each record as one text: as the formatter prints it, or as the list of the unnester's items.
  PerRow<std::string> buffers_;  // Those texts are built here. The buffers are empty between batches.
  InputPosition lastPosition_;
  std::array<char, InputPosition::kLongest> chunkPosition_{};  // The encoded start of `lastPosition_`.
  std::size_t chunkPositionSize_ = 0;
  PerRow<PartitionedSorter::Record> records_{};
  Arena encoded_;
};

}  // namespace logmill
