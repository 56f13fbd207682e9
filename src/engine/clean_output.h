// Where `clean` leaves the road: its records are rendered by the workers, and delivered in input order.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "output/writers.h"
#include "query/query.h"

namespace logmill {

class CleanOutput {
 public:
  struct Rendered {
    std::string bytes;
    std::vector<std::size_t> ends;  // of each record, only with --top
  };

  // In TSV, records go out as they stand. The query and the sink must outlive it.
  CleanOutput(const Query& query, const OutputOptions& options, Sink& sink);

  // Thread-safe. `fields` is empty for whole lines.
  void render(const Batch& batch, Rows rows, std::span<const Column* const> fields, Rendered& rendered) const;

  // One at a time, in input order. A header that an earlier run delivered is not delivered again.
  void deliver(const Layout* layout, bool isResumed, const Rendered& rendered);
  void end();

 private:
  void renderFields(std::span<const Column* const> fields, Row row, std::string& out) const;
  void renderLine(std::string_view line, std::string& out) const;
  void writeCells(ByteReader rendered);

  const Query& query_;
  Sink& sink_;
  bool onTerminal_;
  std::unique_ptr<RowWriter> writer_;
  std::string header_;
  std::optional<std::uint64_t> remaining_;
};

}  // namespace logmill
