// AWS Application Load Balancer.
#include "base/text.h"
#include "format/derived.h"
#include "format/format.h"
#include "format/pattern.h"
#include "format/url.h"
#include "format/vocabulary.h"

namespace logmill {
namespace {

constexpr std::string_view kPattern =
    R"re(^({type}[a-z0-9]+) ({time}[^ ]+) ({elb}[^ ]+) ({client}[^ ]+) ({target}[^ ]+) )re"
    R"re(({request_processing_time}[-.\d]+) ({target_processing_time}[-.\d]+) ({response_processing_time}[-.\d]+) )re"
    R"re(({elb_status_code}[-\d]+) ({target_status_code}[-\d]+) ({received_bytes}[-\d]+) ({sent_bytes}[-\d]+) )re"
    R"re("({request}.*?)" "({user_agent}.*?)"(?: ({ssl_cipher}[^ ]+) ({ssl_protocol}[^ ]+))re"
    R"re((?: ({target_group_arn}[^ ]+)(?: "({trace_id}[^"]*)"(?: "({domain_name}[^"]*)")?)?)?|$))re";

// A request that never reached a target, or never came back, has -1 in place of a time, and so no duration.
void sumTimes(std::span<const Column* const> sources, Rows rows, Column& out, Arena& scratch) {
  for (const Row row : rows) {
    Decimal sum = 0;
    const bool whole = std::all_of(sources.begin(), sources.end(), [&](const Column* source) {
      const Decimal time = parseNumber((*source)[row]).value_or(-1);
      return time >= 0 && !__builtin_add_overflow(sum, time, &sum);
    });
    out[row] = whole ? scratch.copy(decimalText(sum)) : kMissing;
  }
}

const std::shared_ptr<PatternLayout>& layout() {
  static const auto shared = [] {
    auto alb = PatternLayout::ofFormat("alb", kPattern);
    const auto field = [&](std::string_view name) { return alb->find(name).value(); };
    std::vector<Field> times;
    for (Field& time : alb->fields) {
      if (!time.name.ends_with("_processing_time")) continue;
      times.push_back(time);
      time = derive(time.name, toSeconds(0), {time});
      time.secondsExponent = 0;
    }
    alb->fields.push_back(derive("duration", sumTimes, times));
    alb->fields.back().secondsExponent = 0;
    alb->fields.push_back(derive("ip", eachPart<beforeLastColon>(), {field("client")}));
    alb->fields.push_back(derive("host", eachPart<requestHost>(), {field("request")}));
    addWebVocabulary(*alb, {{{"status", "elb_status_code"}, {"bytes", "sent_bytes"}, {"ua", "user_agent"}}});
    return alb;
  }();
  return shared;
}

bool isAlbLine(std::string_view line) {
  const std::string_view type = line.substr(0, line.find(' '));
  return (type.starts_with("http") || type == "h2" || type == "grpcs" || type == "ws" || type == "wss") &&
         contains(line, "Z ") && layout()->matches(line);
}

Reading open(const Sample& /*sample*/, const FormatOptions& /*options*/) { return {layout()}; }

}  // namespace

const Format kAlbFormat{countLines<isAlbLine>, open};

}  // namespace logmill
