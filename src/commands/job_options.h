// The options that say how a job reads and what it keeps, as opposed to what it computes.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "aggregate/resource_budget.h"
#include "engine/input_file.h"
#include "input/paths.h"

namespace logmill {

struct JobOptions {
  InputOptions input{};
  ResourceBudget budget{};
  std::string description{};  // The command as typed, which a stored result keeps for messages.

  std::string statePath{};
  bool follows = false;
  bool startsFromEnd = false;

  bool isPartial = false;    // Other runs read other files, and the results are merged.
  std::string pieceOf{};     // If set, the input is all or a piece of the log with this name.
  std::string samplePath{};  // If set, the input is a later piece of the log that starts with this file.

  [[nodiscard]] bool isPiece() const { return !pieceOf.empty() || !samplePath.empty(); }
};

struct JobInputs {
  Listing listing;  // Its problems become failures of the run.
  // Lists the regular files that are the inputs now. Only a job with a state, or one that follows, needs it.
  std::function<std::vector<InputPath>()> listAgain{};
};

}  // namespace logmill
