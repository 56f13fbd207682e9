// The consumer of `clean`: its records are rendered by the workers, and delivered in input order, or with --sort at the
// end.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "aggregate/resource_budget.h"
#include "aggregate/sorter.h"
#include "base/limits.h"
#include "engine/consumer.h"
#include "engine/sequencer.h"
#include "exec/record_binder.h"
#include "format/file_format.h"
#include "output/result.h"
#include "output/sink.h"
#include "output/writers.h"
#include "plan/plan.h"

namespace logmill {

class RecordPrinter final : public Consumer {
 public:
  // In TSV, records go out as they stand. The plan and the sink must outlive it.
  RecordPrinter(const Plan& plan, const OutputOptions& options, Sink& sink, const ResourceBudget& budget,
                bool isFollowing);

  std::unique_ptr<Operator> bind(RecordBinder& binder, std::size_t worker) override;

  // As an observer of the run.
  OrderedAction observe(const ChunkReport& report);

  // Whether --top allows no more.
  [[nodiscard]] bool isFull() const { return remaining_ == 0; }

  void end();

 private:
  class Renderer;

  // What a worker has made of its chunk.
  struct alignas(kPadding) Rendered {
    std::string bytes;
    std::vector<std::size_t> ends;    // of each record, only with --top or --sort
    std::vector<std::string> places;  // of each record in the order of --sort
  };

  struct Finished {
    Rendered rendered;
    std::shared_ptr<const FileFormat> fileFormat;  // null if there is nothing to deliver
    bool isResumed;
    bool isPause;
  };

  void deliver(const Finished& chunk);
  void renderLine(std::string_view line, std::string& out) const;
  void write(std::string_view header, std::string_view rendered);
  void hold(const Rendered& rendered, const std::string& header);

  const Plan& plan_;
  const ProjectStage& project_;
  Sink& sink_;
  bool onTerminal_;
  bool isFollowing_;
  std::unique_ptr<RowWriter> writer_;  // null for TSV
  LineWriter* lines_ = nullptr;        // the same, if workers can render its rows
  std::vector<Rendered> rendered_;
  std::string header_;
  std::optional<std::uint64_t> remaining_;
  std::optional<Sorter> sorter_;
  std::vector<std::string> headers_;  // of the records in it
  std::uint64_t heldRecords_ = 0;
};

}  // namespace logmill
