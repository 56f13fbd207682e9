#include "cli/follow/follow.h"

#include <absl/time/clock.h>

#include <algorithm>
#include <chrono>
#include <tuple>
#include <utility>

#include "base/counters.h"
#include "base/signals.h"
#include "commands/split_source.h"
#include "value/calendar.h"

namespace logmill {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

class Follower {
 public:
  Follower(Job& job, FollowedFiles& files, LiveOutput& live, Outputs& outputs, const Settings& settings)
      : job_(job),
        splitSource_(job.splitSource()),
        files_(files),
        live_(live),
        outputs_(outputs),
        slides_(!settings.hasFixedPresent &&
                (job.query().movesWithPresent || job.query().periodAt(job.query().spec.now).isUpToPresent)),
        // A pipe's first lines may still be on their way, and a result without them could trigger --fail-if.
        refreshAt_(Clock::now() + (splitSource_.hasOpenPipe() ? 1s : 0s)) {}

  void run() {
    outputs_.startFollowing();
    for (bool mayHaveChanged = false; !isStopRequested() && !splitSource_.hasEnded();) {
      read(mayHaveChanged, Clock::now() + 1s);
      if (!refreshIfDue()) {
        if (!splitSource_.isCaughtUp() && !outputs_.isClosed()) job_.read();
        return;
      }
      if (!splitSource_.isCaughtUp()) continue;
      if (!live_.holdsTerminal() && std::exchange(hasNewDiagnostics_, false))
        outputs_.printDiagnostics(job_.diagnostics(/*isEnd=*/false), job_.account().failures);
      mayHaveChanged =
          files_.wait(splitSource_.hasOpenPipe() ? Clock::now() : (isStale_ ? refreshAt_ : Clock::now() + 1s),
                      pollCost_, outputs_.sink().file());
    }
    read(/*polls=*/true, Clock::time_point::max());
  }

 private:
  void read(bool polls, Clock::time_point pause) {
    if (slides_) slide();
    if (polls && splitSource_.isCaughtUp()) {
      const std::clock_t before = std::clock();
      splitSource_.poll();
      pollCost_ = (std::clock() - before) * (1'000'000'000ns / CLOCKS_PER_SEC);
    }
    job_.read(pause);
    const Account account = job_.account();
    const std::tuple now(account.counters.bytes, account.failures.size(), splitSource_.losses().size(),
                         splitSource_.isCaughtUp());
    if (std::exchange(lastSeen_, now) != now) isStale_ = hasNewDiagnostics_ = true;
  }

  void slide() {
    const Period window = job_.query().periodAt(absl::ToUnixSeconds(absl::Now()) * kMicrosPerSecond);
    if (std::exchange(window_, window) == window) return;
    job_.slideTo(window);
    live_.slideTo(window);
    isStale_ = true;
  }

  // Returns false if following should stop. A slow refresh is done less often, so that most time goes to reading.
  bool refreshIfDue() {
    const Clock::time_point start = Clock::now();
    if (!live_.needsRefresh() && !(isStale_ && start >= refreshAt_)) return true;
    const LiveOutput::Next next = live_.refresh(splitSource_.isCaughtUp());
    isStale_ = next == LiveOutput::Next::kSoon;
    refreshAt_ = start + std::max<Clock::duration>(1s, 4 * (Clock::now() - start));
    return next != LiveOutput::Next::kStop && !outputs_.isClosed();
  }

  Job& job_;
  SplitSource& splitSource_;
  FollowedFiles& files_;
  LiveOutput& live_;
  Outputs& outputs_;
  bool slides_;  // Either end of the time range moves with the present.
  Period window_;

  Clock::time_point refreshAt_;
  std::chrono::nanoseconds pollCost_{};
  std::tuple<std::uint64_t, std::size_t, std::size_t, bool> lastSeen_{};
  bool isStale_ = true;
  bool hasNewDiagnostics_ = true;
};

}  // namespace

void follow(Job& job, FollowedFiles& files, LiveOutput& live, Outputs& outputs, const Settings& settings) {
  Follower(job, files, live, outputs, settings).run();
}

}  // namespace logmill
