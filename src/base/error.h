// The failures that end a run. A bad input line is never such a failure: it gets a Verdict, and the run goes on.
#pragma once

#include <cstdint>
#include <exception>
#include <stdexcept>
#include <string>
#include <string_view>

namespace logmill {

enum class ExitCode : std::uint8_t { kDone = 0, kIo = 1, kUsage = 2, kTooManyDropped = 3, kAlert = 4 };

// A failure with its exit code. The message may span lines. Pass any text from a log through `printable` first.
class Error : public std::runtime_error {
 public:
  Error(ExitCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  [[nodiscard]] ExitCode code() const { return code_; }

 private:
  ExitCode code_;
};

// Thrown when the reader of the output has closed the pipe. It ends the run with no message.
class ClosedPipe : public std::exception {};

// Throws an Error with exit code 2, for a mistake in the command line or the query.
[[noreturn]] void failUsage(const std::string& message);

// Throws an Error with exit code 1 and the message "NAME: PROBLEM".
[[noreturn]] void failFile(std::string_view name, std::string_view problem);

// Throws an Error with exit code 1 and the message "NAME: cannot ACTION: ", followed by the description of errno.
[[noreturn]] void failSystem(std::string_view name, std::string_view action);

}  // namespace logmill
