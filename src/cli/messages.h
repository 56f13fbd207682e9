// The messages on standard error: notes, warnings, errors, the summary of a run, and its progress.
#pragma once

#include <string>
#include <string_view>

#include "base/counters.h"
#include "commands/job.h"

namespace logmill {

// Text from a log must pass through `printable` before it is given to these three.
void printNote(std::string_view text);
void printWarning(std::string_view text);
void printError(std::string_view text);

// Returns the line counts in words, such as "630 lines: 627 used, 3 dropped".
std::string totalsText(const Counters& counters);
// Returns the line counts, and then a line for each reason for dropping, with its first example.
std::string summaryText(const Account& account);

// Reads all of the job's input. If `isWanted` and standard error is a terminal, a progress line appears after a second.
void readShowingProgress(Job& job, bool isWanted);

}  // namespace logmill
