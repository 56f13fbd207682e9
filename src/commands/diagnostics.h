// Checks that a command's query fits its input, and words the errors, warnings and notes about that input.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/counters.h"
#include "commands/presets.h"
#include "engine/chunk_queue.h"
#include "engine/scan_stats.h"
#include "exec/value_stats.h"
#include "plan/plan.h"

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

// Of a file's header and titles.
std::vector<std::string> notesOn(const ChunkQueue::NotableFile& file);

// Of values that could be read in two ways, or not at all. That of times comes first.
std::vector<std::string> warningsOn(const ValueStats& valueStats, const Counters& counters);

// `mistake` is left empty for a field that a log of this kind need not have. `isHeldElsewhere` says that the records of
// another format hold it.
MissingField missingFieldOf(const std::string& field, const ScanStats::FieldUse& use, const Plan& plan,
                            bool isHeldElsewhere);

// These three are for usage errors.
std::string unknownFieldText(const std::string& field, const SourceFile& source, const Plan& plan);
std::string unknownTimeText(const SourceFile& source);
// With a command to try instead.
std::string unsuitedText(const QueryCommand& command, const SourceFile& source, std::string_view problem = "");

}  // namespace logmill
