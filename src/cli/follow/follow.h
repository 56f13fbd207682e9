// --follow: reading in a loop, and keeping the output current.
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

// What one kind of command does with its answer while it follows.
class LiveAnswer {
 public:
  enum class Next : std::uint8_t {
    kOnChange,  // refresh it when there are new lines
    kSoon,      // or even if there are none
    kStop,
  };

  virtual ~LiveAnswer() = default;

  virtual void slideTo(const Period& window) = 0;
  // At most once a second. Until it is caught up, the answer lacks lines that are there to be read.
  virtual Next refresh(bool isCaughtUp) = 0;
  // Whether it needs a refresh now, whatever was read.
  virtual bool isSpoilt() { return false; }
  // Whether standard error must wait until the end.
  [[nodiscard]] virtual bool holdsTerminal() const { return false; }
};

// Until a signal, the end of all input, or the answer says so. Whatever was there to be read by then has been.
void follow(Job& job, FollowedFiles& files, LiveAnswer& answer, Outputs& outputs, const Settings& settings);

// Whether --since and --until move as the run goes on.
inline AggregateConsumer::Window windowOf(const Settings& settings, const ParsedQuery& query) {
  return settings.job.follows && query.movesWithPresent && !settings.hasFixedPresent
             ? AggregateConsumer::Window::kSliding
             : AggregateConsumer::Window::kFixed;
}

}  // namespace logmill
