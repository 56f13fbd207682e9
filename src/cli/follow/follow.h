// Implements --follow: reads new lines in a loop, and keeps the output current.
#pragma once

#include <cstdint>

#include "cli/options/settings.h"
#include "cli/outputs.h"
#include "commands/job.h"
#include "engine/aggregate_consumer.h"
#include "input/followed_files.h"
#include "plan/result_schema.h"
#include "query/parsed_query.h"

namespace logmill {

// Each kind of command implements this interface to keep its output current while it follows.
class LiveOutput {
 public:
  enum class Next : std::uint8_t {
    kOnChange,  // Refresh again when there are new lines.
    kSoon,      // Refresh again even if there are none.
    kStop,
  };

  virtual ~LiveOutput() = default;

  virtual void slideTo(const Period& window) = 0;
  // Updates the output, normally at most once a second. `isCaughtUp` is false while the files have unread lines.
  virtual Next refresh(bool isCaughtUp) = 0;
  // Whether the output needs a refresh at once, even if nothing new was read.
  virtual bool needsRefresh() { return false; }
  // Whether the output occupies the terminal, so that diagnostics must wait until the end.
  [[nodiscard]] virtual bool holdsTerminal() const { return false; }
};

// Follows the inputs until a signal arrives, all input ends, or `live` asks to stop. The lines that have been found by
// then are read before it returns.
void follow(Job& job, FollowedFiles& files, LiveOutput& live, Outputs& outputs, const Settings& settings);

// The window slides if --since or --until moves with the clock while the run goes on.
inline AggregateConsumer::TimeRange windowOf(const Settings& settings, const ParsedQuery& query) {
  return settings.job.follows && query.movesWithPresent && !settings.hasFixedPresent
             ? AggregateConsumer::TimeRange::kSliding
             : AggregateConsumer::TimeRange::kFixed;
}

}  // namespace logmill
