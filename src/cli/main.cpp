#include <fcntl.h>
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <string_view>

#include "base/error.h"
#include "base/file.h"
#include "base/limits.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/options/arguments.h"
#include "cli/options/flags.h"
#include "cli/options/help.h"
#include "cli/options/settings.h"
#include "simd/kernels.h"

namespace logmill {
namespace {

void prepareProcess() {
  // With these signals ignored, write() returns an error instead of killing the process.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // If a standard descriptor is closed, no file that we open may take its number. /dev/null is opened in the wrong
  // direction, so that using the descriptor still fails.
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
  // These limits let chunk buffers be reused from file to file, while larger blocks go back to the system when freed.
  mallopt(M_MMAP_THRESHOLD, 2 * kMiB);
  mallopt(M_TRIM_THRESHOLD, 4 * kMiB);
}

ExitCode print(std::string_view text, ExitCode code = ExitCode::kDone) {
  File::standardOutput().write(text);
  return code;
}

ExitCode run(const Arguments& arguments) {
  if (const char* kernel = std::getenv("LOGMILL_SIMD"); kernel != nullptr && *kernel != '\0') useKernels(kernel);
  if (arguments.wantsVersion) return print(versionText());
  if (arguments.command == nullptr)
    return print(generalHelp(), arguments.wantsHelp ? ExitCode::kDone : ExitCode::kUsage);
  if (arguments.wantsHelp) return print(commandHelp(*arguments.command));
  const Command command = arguments.command->command;
  if (command == Command::kGenerate)
    return print(generateManual(arguments.operands.size() == 1 ? arguments.operands[0] : ""));
  const Settings settings = settingsFrom(arguments);
  if (settings.printsPlan) return runPlan(settings, arguments);
  const bool readsInput = std::ranges::count(settings.paths, "-") > 0;
  if (readsInput && isatty(STDIN_FILENO) != 0) return print(commandHelp(*arguments.command), ExitCode::kUsage);
  if (command == Command::kInspect) return runInspect(settings);
  if (command == Command::kMerge) return runMerge(settings);
  return command == Command::kReport ? runReport(settings, arguments) : runQuery(settings, arguments);
}

ExitCode runReportingErrors(int count, const char* const* words) {
  try {
    return run(parseArguments(count, words));
  } catch (const ClosedPipe&) {
    return ExitCode::kDone;
  } catch (const Error& error) {
    printError(error.what());
    return error.code();
  } catch (const std::bad_alloc&) {
    printError("out of memory; try a lower --max-memory, so that temporary files are used sooner");
  } catch (const std::exception& error) {
    printError(error.what());
  }
  return ExitCode::kIo;
}

}  // namespace
}  // namespace logmill

int main(int count, char** words) {
  logmill::prepareProcess();
  return static_cast<int>(logmill::runReportingErrors(count, words));
}
