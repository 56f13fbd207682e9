// How far a long run has come.
#pragma once

#include "commands/job.h"

namespace logmill {

// Reads all of the pass. Once a second has passed, keeps a line on standard error that shows how far it is, if that is
// wanted and is a terminal.
void readShowingProgress(Job& job, bool isWanted);

}  // namespace logmill
