#include "cli/messages.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include "base/text/printable.h"
#include "base/text/text.h"
#include "engine/chunk_queue.h"

namespace logmill {
namespace {

void printMessage(spdlog::level::level_enum level, std::string_view text) {
  spdlog::logger logger("logmill", std::make_shared<spdlog::sinks::stderr_sink_st>());
  logger.set_pattern(level == spdlog::level::warn ? "%n: %l: %v" : "%n: %v");
  logger.log(level, spdlog::string_view_t(text.data(), text.size()));
}

using namespace std::chrono_literals;

constexpr const char* kEraseLine = "\r\x1b[K";

std::string progressText(std::uint64_t read, std::uint64_t total, double seconds) {
  const auto size = [](std::uint64_t bytes) { return readableSize(static_cast<double>(bytes)); };
  const std::string share =
      total == 0 ? "" : concat(" of ", size(total), " (", std::min(read, total) * 100 / total, "%)");
  return concat("read ", size(read), share, ", ", readableSize(static_cast<double>(read) / seconds), "/s");
}

void showProgress(const std::stop_token& stop, const std::shared_ptr<const ChunkQueue>& chunks) {
  const auto started = std::chrono::steady_clock::now();
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any sleeper;
  bool isShown = false;
  while (!sleeper.wait_for(lock, stop, isShown ? 200ms : 1000ms, [&] { return stop.stop_requested(); })) {
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - started;
    std::fputs(concat(kEraseLine, progressText(chunks->bytesRead(), chunks->totalBytes(), taken.count())).c_str(),
               stderr);
    isShown = true;
  }
  if (isShown) std::fputs(kEraseLine, stderr);
}

}  // namespace

void printNote(std::string_view text) { printMessage(spdlog::level::info, text); }
void printWarning(std::string_view text) { printMessage(spdlog::level::warn, text); }
void printError(std::string_view text) { printMessage(spdlog::level::err, text); }

std::string totalsText(const Counters& counters) {
  std::string text = concat(counted(counters.lines(), "line"), ": ", withThousands(counters[Verdict::kUsed]), " used");
  for (const auto& [count, name] : {std::pair(counters[Verdict::kFiltered], " filtered"),
                                    {counters[Verdict::kSkipped], " skipped"},
                                    {counters.dropped(), " dropped"}}) {
    if (count > 0) text += concat(", ", withThousands(count), name);
  }
  return text;
}

std::string summaryText(const Account& account) {
  const Counters& counters = account.counters;
  std::string text = concat(counted(counters.files, "file"), ", ", readableSize(static_cast<double>(counters.bytes)),
                            ", ", totalsText(counters), account.isOfFirstLines ? "; --top needed no more" : "");
  for (std::size_t reason = 0; reason < kDropReasons; ++reason) {
    if (counters.byVerdict[reason] == 0) continue;
    text += concat("\n  ", kVerdictNames[reason], ": ", withThousands(counters.byVerdict[reason]));
    const std::optional<FirstDrop>& first = account.firstDrops[reason];
    if (first) text += concat(", first at ", printable(first->file), ":", first->dropped.line);
    if (first && !first->dropped.cause.empty()) text += concat(": ", first->dropped.cause);
    if (reason == indexOf(Verdict::kBadText) && !(first && contains(first->dropped.cause, "JSON")))
      text += "; --encoding names the encoding of text that is not UTF-8";
  }
  return text;
}

void readShowingProgress(Job& job, bool isWanted) {
  std::jthread progress;
  if (isWanted && isatty(STDERR_FILENO) != 0) progress = std::jthread(showProgress, job.splitSource().queueOfFiles());
  job.read();
}

}  // namespace logmill
