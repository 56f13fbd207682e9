// A consumer that notes which files have records of the report's kind, as opposed to an error.log beside a web log.
#pragma once

#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "base/arena.h"
#include "base/batch.h"
#include "engine/consumer.h"
#include "exec/record_binder.h"

namespace logmill {

class FilesUsed final : public Consumer {
 public:
  std::unique_ptr<Operator> bind(RecordBinder& binder, std::size_t /*worker*/) override {
    return std::make_unique<NameTaker>(*this, binder);
  }

  // Call this only between reads.
  [[nodiscard]] std::vector<std::string> names() const { return {names_.begin(), names_.end()}; }

 private:
  class NameTaker final : public Operator {
   public:
    NameTaker(FilesUsed& owner, const RecordBinder& binder) : owner_(owner), binder_(binder) {}

    void take(RowStates& states, Arena& /*scratch*/) override {
      if (states.rows.empty() || binder_.origin().name == latest_) return;
      latest_ = binder_.origin().name;
      const std::lock_guard lock(owner_.mutex_);
      owner_.names_.insert(latest_);
    }

   private:
    FilesUsed& owner_;
    const RecordBinder& binder_;
    std::string latest_;
  };

  std::mutex mutex_;
  std::set<std::string> names_;
};

}  // namespace logmill
