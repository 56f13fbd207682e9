// The account of the lines, for people and for programs.
#pragma once

#include <string>

#include "base/counters.h"
#include "commands/diagnostics.h"

namespace logmill {

// "630 lines: 627 used, 3 dropped"
std::string totalsText(const Counters& counters);
// The totals, then a line for each reason with its first example.
std::string summaryText(const Account& account);
std::string countersJson(const Counters& counters);

// For --findings.
std::string diagnosticsJson(const Diagnostics& diagnostics);

}  // namespace logmill
