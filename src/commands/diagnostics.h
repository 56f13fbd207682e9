// Checks that a command's query fits its input, and writes the errors, warnings and notes about that input.
#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "base/counters.h"
#include "commands/presets.h"
#include "engine/scan_stats.h"
#include "format/schema.h"
#include "plan/plan.h"
#include "query/parsed_query.h"
#include "query/planner.h"

namespace logmill {

// A field that the query uses and no record held.
struct MissingField {
  std::string field;
  std::string warning;
  std::string mistake;   // The error to give once all the logs have been seen. Empty if the field is optional.
  std::string format{};  // The format whose records lack the field, if that is an error whatever other formats hold.
};

struct Diagnostics {
  bool sawRecord = false;
  std::vector<std::string> notes{};
  std::vector<MissingField> missingFields{};
  std::vector<std::string> warnings{};
  std::string format{};  // The format of the first file.
};

// Suggests the layouts that could read a time, such as "--time-format A or --time-format B". Empty if there are none.
std::string timeFormatOptionsFor(std::string_view time);

// Returns the usage error for a file that does not suit the command, with a command to try instead.
std::string unsuitedText(const QueryCommand& command, const SourceFile& source, std::string_view problem = "");

// How much of the logs a job sees. A field that no record holds is a mistake only if the job has seen them all.
enum class Coverage : std::uint8_t {
  kAll,
  kSome,          // Other runs see other files, or lines that are added later.
  kPiece,         // The job sees one piece of a log, and a driver checks all the pieces together.
  kContinuation,  // The job goes on from an earlier run that found records in the logs.
};

class QueryChecker {
 public:
  // The references must outlive the checker. `fileCount` is the number of all the job's inputs.
  QueryChecker(const QueryCommand& command, const Preset& preset, const ParsedQuery& query, const Plan& plan,
               Coverage coverage, std::size_t fileCount)
      : command_(command), preset_(preset), query_(query), plan_(plan), coverage_(coverage), fileCount_(fileCount) {}

  // These two are the thread-safe callbacks of a WorkerSpec. The first refuses a file of another kind of log, or
  // returns false to have its lines dropped. The second is called from a catch block when the query cannot be bound to
  // a file, and decides whether that is fatal.
  [[nodiscard]] bool admit(const SourceFile& source) const;
  void onBindError(const SourceFile& source);

  // Returns the diagnostics for what has been read. No worker may be running. A mistake in the query is a usage error,
  // or only a warning if the job has seen just a part of the logs.
  [[nodiscard]] Diagnostics diagnose(const ScanStats& scanStats, const Counters& counters, bool isEnd) const;

 private:
  [[nodiscard]] bool isOfPreset(const std::string& field) const;
  [[nodiscard]] std::string currentErrorText(const SourceFile& source) const;
  [[nodiscard]] bool isFarTooNarrow(const Schema& schema, const Counters& counters) const;

  const QueryCommand& command_;
  const Preset& preset_;
  const ParsedQuery& query_;
  const Plan& plan_;
  Coverage coverage_;
  std::size_t fileCount_;

  std::mutex mutex_;
  SourceFile firstUnbound_;
  std::string firstUnboundText_;
};

}  // namespace logmill
