// Runs the Unnest stages of --each, with their filters, in front of another consumer.
//
// A batch of items takes the place of the batch of their records in the binder, with a copy of the record's fields for
// each item. So the other consumer cannot tell items from records. A record is used if any of its items is. If any
// item is bad, the record is dropped and none of its items counts.
#pragma once

#include <memory>

#include "engine/consumer.h"
#include "exec/record_binder.h"
#include "plan/plan.h"

namespace logmill {

class ArrayConsumer final : public Consumer {
 public:
  // `stages` are a plan's array stages. Both arguments must outlive the consumer.
  ArrayConsumer(Stages stages, Consumer& ofItems) : stages_(stages), ofItems_(ofItems) {}

  std::unique_ptr<Operator> bind(RecordBinder& binder, std::size_t worker) override {
    return bindFrom(0, binder, worker);
  }

 private:
  class ArrayOperator;

  std::unique_ptr<Operator> bindFrom(std::size_t array, RecordBinder& binder, std::size_t worker);

  Stages stages_;
  Consumer& ofItems_;
};

}  // namespace logmill
