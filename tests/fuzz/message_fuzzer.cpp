// The input is a record's text, in which a mask, an exception, secrets and addresses are looked for.
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "base/text/text.h"
#include "functions/exceptions.h"
#include "functions/mask.h"
#include "functions/secrets.h"
#include "harness.h"
#include "value/address.h"

namespace logmill::fuzz {
namespace {

void checkAreInOrder(const std::vector<std::string_view>& parts, std::string_view text) {
  for (const std::string_view part : parts) {
    require(isPartOf(part, text), "each part lies in the text, after the one before it");
    text = between(endOf(part), endOf(text));
  }
}

void fuzzMessage(std::string_view input) {
  Arena scratch;
  const std::string_view text = scratch.copy(input);
  const std::string_view mask = maskOf(text, scratch);
  std::string again(mask);
  absorbUnits(again);
  require(again == mask, "a mask has no unit left to absorb");
  require(fitsPattern(mask, mask), "a mask fits itself");

  const ExceptionTypes types = exceptionIn(text, scratch);
  require(!types.thrown.empty() || types.cause.empty(), "only an exception has a cause");
  require(!contains(types.thrown, "\n") && !contains(types.cause, "\n"), "a type is on one line");

  checkAreInOrder(secretsIn(text), text);
  checkAreInOrder(addressesIn(text), text);
  for (const std::string_view address : addressesIn(text))
    require(parseAddress(address).has_value(), "it is an address");
}

}  // namespace
}  // namespace logmill::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  logmill::fuzz::fuzzMessage(logmill::fuzz::textOf(data, size));
  return 0;
}
