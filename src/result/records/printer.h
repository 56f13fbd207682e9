// The consumer that runs a Project stage. The workers render its records, which are written in input order, or at the
// end if they are sorted.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "aggregate/resource_budget.h"
#include "aggregate/sorter.h"
#include "engine/consumer.h"
#include "engine/sequencer.h"
#include "exec/record_binder.h"
#include "format/file_format.h"
#include "output/result.h"
#include "output/sink.h"
#include "output/writers.h"
#include "plan/plan.h"
#include "result/records/context_window.h"
#include "result/records/projection.h"
#include "result/records/renderer.h"

namespace logmill {

class RecordPrinter final : public Consumer {
 public:
  // A chunk whose records are ready to be written.
  struct Finished {
    RenderedChunk rendered;
    std::shared_ptr<const FileFormat> fileFormat;  // Null if there is nothing to write.
    std::string file;
    std::uint64_t start = 0;  // The chunk's offsets in its file.
    std::uint64_t end = 0;
    bool isResumed = false;
    bool isPause = false;
    Sequencer::Turn turn{};
  };

  // In TSV, records are printed as they were logged. `commonFolder` is the start that the names of all files share. The
  // plan and the sink must outlive the printer.
  RecordPrinter(const Plan& plan, const OutputOptions& options, Sink& sink, const ResourceBudget& budget,
                bool isFollowing, std::string_view commonFolder);

  std::unique_ptr<Operator> bind(RecordBinder& binder, std::size_t worker) override;

  // The run must have this as an Observer, which writes each chunk's records.
  OrderedAction observe(const ChunkReport& report);

  // A Series stage renders the records itself, in this layout, and delivers each chunk in input order.
  [[nodiscard]] const RecordLayout& layout() const { return layout_; }
  void deliver(const Finished& chunk);

  // Whether --top allows no more records, and the last one has all its context.
  [[nodiscard]] bool isFull() const { return remaining_ == 0 && !awaitsContext_; }
  // The first file with a match that a timeline could not place, since no record up to it has a time. May be empty.
  [[nodiscard]] const std::string& fileWithoutTimes() const { return fileWithoutTimes_; }

  void end();

 private:
  // What the next chunk of a file needs to know of the chunks before it.
  struct FileState {
    ContextWindow window;
    std::uint64_t end = 0;
    std::string lastSortKey{};
  };

  void pickRecords(const Finished& chunk);
  FileState& stateFor(const Finished& chunk);
  std::size_t numberOfHeader(const std::string& header);
  void addChunkToSorter(std::size_t worker, Finished& chunk);
  void addToSorter(std::size_t bin, const PickedRecord& record, Sequencer::Turn turn, std::size_t header);
  void print(const PickedRecord& record, std::string_view header);
  void write(std::string_view header, std::string_view rendered);

  const FilterStage& filter_;
  const ProjectStage& project_;
  Sink& sink_;
  bool isFollowing_;
  RecordLayout layout_;
  std::unique_ptr<RowWriter> writer_;  // Null for TSV.
  std::vector<RenderedChunk> rendered_;
  std::mutex sparesMutex_;
  std::vector<std::string> spares_;  // The emptied buffers of chunks that have been delivered.

  std::map<std::string, FileState> files_;  // It has more than the latest file only while files are followed.
  std::string latestFile_;                  // The file of the last record that was picked.
  std::string fileWithoutTimes_;
  std::string header_;
  std::optional<std::uint64_t> remaining_;
  bool awaitsContext_ = false;
  bool hasPrinted_ = false;

  std::optional<Sorter> sorter_;
  // Each worker fills a bin of the sorter. The last bin is for the records that depend on the chunks before their own.
  struct alignas(kPadding) Bin {
    std::uint64_t records = 0;
    std::string sortKey;
    std::string payload;
  };
  std::vector<Bin> bins_;
  std::mutex headersMutex_;
  std::vector<std::string> headers_;  // The file headers of the records in the sorter.
  std::optional<std::string> firstHeader_;
};

}  // namespace logmill
