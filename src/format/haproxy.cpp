// HAProxy's HTTP and TCP logs, with or without a syslog prefix.
#include "base/text.h"
#include "format/derived.h"
#include "format/format.h"
#include "format/pattern.h"
#include "format/url.h"
#include "format/vocabulary.h"

namespace logmill {
namespace {

// The first branch of each choice is the usual one, which the scanner follows. A TCP line has three timers, and no
// status, cookies or request.
constexpr std::string_view kPattern =
    R"re(^(?:[<A-Z][^\]]*\]: |\d\d\d\d-[^\]]*\]: ||[^"]* )({client}[^ ]+) \[({time}\d\d/[^\]]+)\] ({frontend}[^ ]+) ({backend}[^ /]+)/)re"
    R"re(({server}[^ ]+) (?:({TR}[-\d]+)/({Tw}[-\d]+)/({Tc}[-\d]+)/({Tr}[-\d]+)/\+?({Ta}[-\d]+) ({status_code}[-\d]+) )re"
    R"re(\+?({bytes_read}\d+) [^ ]+ [^ ]+|({Tw}[-\d]+)/({Tc}[-\d]+)/\+?({Ta}[-\d]+) \+?({bytes_read}\d+)) )re"
    R"re(({termination_state}[^ ]+) [\d/+]+ [\d/]+(?: \{({request_headers}[^}]*)\})?)re"
    R"re((?: \{({response_headers}[^}]*)\})?(?: "({request}[^"]*))?)re";

const std::shared_ptr<PatternLayout>& layout() {
  static const auto shared = [] {
    auto haproxy = PatternLayout::ofFormat("haproxy", kPattern);
    for (Field& timer : haproxy->fields) {
      if (timer.name.size() != 2) continue;
      timer = derive(timer.name, eachPart<unlessUnanswered>(), {timer});
      timer.secondsExponent = -3;
    }
    haproxy->fields.push_back(derive("ip", eachPart<beforeLastColon>(), {haproxy->find("client").value()}));
    addWebVocabulary(*haproxy, {{{"status", "status_code"}, {"bytes", "bytes_read"}, {"duration", "Ta", -3}}});
    return haproxy;
  }();
  return shared;
}

bool isHaproxyLine(std::string_view line) {
  const std::size_t open = line.find(" [");
  return open != kNotFound && open > 0 && contains(line.substr(open), "/") && layout()->matches(line);
}

Reading open(const Sample& /*sample*/, const FormatOptions& /*options*/) { return {layout()}; }

}  // namespace

const Format kHaproxyFormat{countLines<isHaproxyLine>, open};

}  // namespace logmill
