// The consumer that runs a Project stage. The workers render its records, which are written in input order, or at the
// end if they are sorted.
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
  // In TSV, records are printed as they were logged. The plan and the sink must outlive the printer.
  RecordPrinter(const Plan& plan, const OutputOptions& options, Sink& sink, const ResourceBudget& budget,
                bool isFollowing);

  std::unique_ptr<Operator> bind(RecordBinder& binder, std::size_t worker) override;

  // The run must have this as an Observer, which writes each chunk's records.
  OrderedAction observe(const ChunkReport& report);

  // Whether --top allows no more records.
  [[nodiscard]] bool isFull() const { return remaining_ == 0; }

  void end();

 private:
  class Renderer;

  // The records that a worker has rendered from one chunk.
  struct alignas(kPadding) Rendered {
    std::string bytes;
    std::vector<std::size_t> ends;      // Where each record ends. Only with --top or --sort.
    std::vector<std::string> sortKeys;  // Each record's sort key. Only with --sort.
  };

  struct Finished {
    Rendered rendered;
    std::shared_ptr<const FileFormat> fileFormat;  // Null if there is nothing to write.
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
  std::unique_ptr<RowWriter> writer_;  // Null for TSV.
  LineWriter* lines_ = nullptr;        // The same writer, if the workers can render its rows.
  std::vector<Rendered> rendered_;
  std::string header_;
  std::optional<std::uint64_t> remaining_;
  std::optional<Sorter> sorter_;
  std::vector<std::string> headers_;  // The file headers of the records in the sorter.
  std::uint64_t heldRecords_ = 0;
};

}  // namespace logmill
