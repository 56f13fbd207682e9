// SIGINT and SIGTERM as a request to finish.
#pragma once

namespace logmill {

// From now on, the first SIGINT or SIGTERM only requests a stop and interrupts any wait. A second ends the process.
void catchStopSignals();

bool isStopRequested();

// Sets the escape sequence that restores the terminal if a signal ends the process. It must be a string literal.
void setLastWords(int descriptor, const char* words);

// Signal handlers call this first. It returns true if the signal counts as a stop request, which only the first does.
// Otherwise it restores the terminal, and the handler must end the process.
bool noteStopSignal(int signal);

}  // namespace logmill
