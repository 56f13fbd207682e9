// Runs a Series stage, with the record stages before and after it.
//
// As the workers read, they put each record's carried values into a sorter that is partitioned by series. Once all the
// input has been read, each thread runs the later stages on one shard after another. What those stages print or drop is
// sorted back into input order.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "aggregate/aggregation.h"
#include "aggregate/resource_budget.h"
#include "base/counters.h"
#include "engine/consumer.h"
#include "exec/node.h"
#include "plan/plan.h"
#include "result/partitioned_sorter.h"
#include "result/records/printer.h"
#include "result/series/encoding.h"

namespace logmill {

class SeriesConsumer final : public Consumer {
 public:
  // Receives the lines of one file that the later stages have dropped.
  using OnDrops = std::function<void(const std::string& file, std::span<const DroppedLine> lines)>;

  // The plan's last record stage is run by one of these two.
  struct Output {
    Aggregation* groups = nullptr;
    RecordPrinter* printer = nullptr;
  };

  // The stage and the output may each have this share of a job's memory.
  static ResourceBudget shareOf(const ResourceBudget& ofJob) { return ofJob.share(2); }

  // The plan and the output must outlive the consumer. With `onDrops`, the text of every record is carried too.
  SeriesConsumer(const Plan& plan, const ResourceBudget& budget, Output output, OnDrops onDrops);

  std::unique_ptr<Operator> bind(RecordBinder& binder, std::size_t worker) override;
  // The run must have this as an Observer.
  OrderedAction observe(const ChunkReport& report);

  // Runs the later stages. So far every record in a series counts as used, so this corrects the run's account.
  void finish(Account& account);
  // A file whose records are in input order for lack of a time, although their order matters. May be empty.
  [[nodiscard]] std::string fileWithoutTimes() const {
    return stage_.order != SeriesStage::Order::kAny ? fileWithoutTimes_ : "";
  }

 private:
  struct ReadChunk {
    InputPosition position;
    std::uint64_t linesBefore;
    std::string file;
    std::shared_ptr<const FileFormat> fileFormat;
  };
  class LaterStages;
  class Delivery;

  const Plan& plan_;
  SeriesStage stage_;
  ResourceBudget budget_;
  Output output_;
  OnDrops onDrops_;
  PartitionedSorter sorter_;
  std::vector<ReadChunk> chunks_;  // In input order.

  std::mutex mutex_;  // Guards the remaining members while workers run.
  std::optional<std::vector<Node::Traits>> traits_;
  std::string fileWithTimes_;
  std::string fileWithoutTimes_;
};

}  // namespace logmill
