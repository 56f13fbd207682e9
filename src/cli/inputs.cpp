#include "cli/inputs.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <map>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/file.h"
#include "base/signals.h"
#include "base/text/printable.h"
#include "base/text/text.h"
#include "cli/options/flags.h"
#include "input/privacy.h"
#include "output/sink.h"

namespace logmill {
namespace {

// A file's identity is the same for all names of one regular file, even before it exists. Devices and pipes have none.
std::string identityOf(const struct stat& status) {
  return S_ISREG(status.st_mode) ? concat(status.st_dev, ":", status.st_ino) : "";
}

std::string identityOf(const std::string& path) {
  struct stat status {};
  if (path.empty() || path == "-") return "";
  if (stat(path.c_str(), &status) == 0) return identityOf(status);
  std::error_code unresolved;
  return std::filesystem::weakly_canonical(std::filesystem::absolute(path, unresolved), unresolved);
}

// Maps the identity of each output file to the name that messages use for it, such as "--rejects".
std::map<std::string, std::string> outputsOf(const Settings& settings) {
  std::vector<std::pair<std::string_view, std::string>> named = {{"--counters", settings.countersPath},
                                                                 {"--rejects", settings.rejectsPath},
                                                                 {"--findings", settings.findingsPath},
                                                                 {"--state", settings.job.statePath}};
  for (const std::string& path : resultPaths(settings)) named.emplace_back("--output", path);
  std::map<std::string, std::string> outputs;
  for (const auto& [option, path] : named) {
    const std::string identity = namesDescriptor(path) ? "" : identityOf(path);
    if (!identity.empty() && !outputs.emplace(identity, option).second) {
      failUsage(concat(outputs[identity], " and ", option, " name the same file, ", printable(path)));
    }
  }
  struct stat redirected {};
  if (settings.outputPath.empty() && fstat(STDOUT_FILENO, &redirected) == 0 && S_ISREG(redirected.st_mode) &&
      !outputs.emplace(identityOf(redirected), "standard output").second) {
    failUsage(concat(outputs[identityOf(redirected)], " names the file that standard output goes to"));
  }
  return outputs;
}

void checkIsNoOutput(const std::map<std::string, std::string>& outputs, const std::string& path,
                     const std::string& identity) {
  if (!outputs.contains(identity)) return;
  failUsage(concat(path == "-" ? "standard input" : printable(path), " is an input, so ", outputs.at(identity),
                   " cannot overwrite it"));
}

// Lists the inputs again, without the outputs. A missing name is no error, since its log may be in mid-rotation.
std::vector<InputPath> presentInputs(const Settings& settings) {
  std::vector<InputPath> files = listInputs(settings.paths).files;
  const std::map<std::string, std::string> outputs = outputsOf(settings);
  std::erase_if(files, [&](const InputPath& file) { return outputs.contains(identityOf(file.status)); });
  return files;
}

void checkSuitsState(const Settings& settings, const ParsedQuery& query, const Listing& inputs) {
  if (query.movesWithPresent && !query.spec.compare.empty())
    failUsage(
        "--compare with --state needs fixed times in --since and --until, since a state reads each line only once");
  if (query.movesWithPresent && !settings.job.isDelta && !settings.printsRecords()) {
    failUsage(
        concat("--since and --until need fixed times for running totals, since a relative time such as 1h changes with "
               "each run; give a date",
               settings.command == Command::kReport ? "" : ", or add --delta"));
  }
  for (const InputPath& file : inputs.files) {
    if (!file.isStream()) continue;
    failUsage(concat("--state needs files that it can read again, and ",
                     file.path == "-" ? "standard input" : printable(file.path), " is not one"));
  }
}

// The files that options name count too, since a lookup table's values may become keys. Each input costs several
// system calls, so they are examined only if an output needs it.
InputPrivacy privacyOf(const Settings& settings, const ParsedQuery& query, const Listing& inputs) {
  if (settings.job.statePath.empty() && settings.rejectsPath.empty() && !settings.job.isPartial) return {};
  InputPrivacy privacy(inputs.files);
  for (const InputPath& file : listInputs(query.context.files.pathsRead).files) privacy.add(file);
  return privacy;
}

}  // namespace

std::vector<std::string> resultPaths(const Settings& settings) {
  if (settings.partitions == 0) return {settings.outputPath};
  std::vector<std::string> paths;
  while (paths.size() < settings.partitions) paths.push_back(concat(settings.outputPath, ".", paths.size()));
  return paths;
}

void checkNotOverwritten(const Settings& settings, std::span<const std::string> filesRead) {
  const std::map<std::string, std::string> outputs = outputsOf(settings);
  for (const std::string& path : filesRead) checkIsNoOutput(outputs, path, identityOf(path));
}

Listing checkedInputs(const Settings& settings) {
  Listing listing = listInputs(settings.paths);
  const std::map<std::string, std::string> outputs = outputsOf(settings);
  const auto skipUnlessNamed = [&](const struct stat& output) {
    std::erase_if(listing.files, [&](const InputPath& file) {
      return sameFile(file.status, output) && std::ranges::count(settings.paths, file.path) == 0;
    });
  };
  // In `logmill pv . > result`, the shell has only just created `result`, so it is not an input.
  if (struct stat redirected{};
      settings.outputPath.empty() && fstat(STDOUT_FILENO, &redirected) == 0 && redirected.st_size == 0) {
    skipUnlessNamed(redirected);
  }
  if (struct stat state{}; stat(settings.job.statePath.c_str(), &state) == 0) skipUnlessNamed(state);
  for (const InputPath& file : listing.files) checkIsNoOutput(outputs, file.path, identityOf(file.status));
  checkIsNoOutput(outputs, settings.job.samplePath, identityOf(settings.job.samplePath));
  if (!listing.problems.empty() && !settings.job.input.keepGoing) throw Error(ExitCode::kIo, listing.problems.front());
  return listing;
}

JobInputs jobInputsOf(const Settings& settings, const ParsedQuery& query, std::optional<FollowedFiles>& followed) {
  JobInputs inputs{checkedInputs(settings), [&settings] { return presentInputs(settings); }};
  inputs.privacy = privacyOf(settings, query, inputs.listing);
  if (!settings.job.statePath.empty()) checkSuitsState(settings, query, inputs.listing);
  if (!settings.job.follows) return inputs;
  catchStopSignals();
  inputs.listAgain = std::bind_front(&FollowedFiles::files, &followed.emplace(settings.paths, inputs.listAgain));
  return inputs;
}

}  // namespace logmill
