#include "functions/mask.h"

#include <catch2/catch.hpp>

#include "base/text/text.h"
#include "base/text/utf8.h"
#include "random.h"

namespace logmill {
namespace {

std::string masked(std::string_view message) {
  Arena room;
  return std::string(maskOf(room.copy(message), room));
}

TEST_CASE("values are masked, and the words around them stay") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"took 12 ms for job-7\n\tat a.B.c", "took <*> for <*>"},
      {"  two \t blanks  ", "two blanks"},
      {"login user=ann from 10.0.0.1:22.", "login user=<*> from <*>."},
      {"ruser= rhost=a  flags = on, error=\"no such host\" n=[a b]",
       "ruser=<*> rhost=<*> flags = <*>, error=<*> n=<*>"},
      {"if a == b or c => d", "if a == b or c => d"},
      {"read /etc/hosts and C:\\tmp and https://a.example/?q=x&r=y now", "read <*> and <*> and <*> now"},
      {"I/O error, read/write", "I/O error, read/write"},
      {"mail for ann@example.org via mx.example.com:25 (smtp)", "mail for <*> via <*> (smtp)"},
      {"java.io.IOException in org.example.Pool", "java.io.IOException in org.example.Pool"},
      {"can't find 'users' in \"the main list\"", "can't find '<*>' in \"the main list\""},
      {R"({"event":"sent","ok":true})", R"({"event":"<*>","ok":<*>})"},
      {"at Fri Mar  1 10:00:00 CET 2024 on n1, n2, n3", "at <*> on <*>"},
      {"freed 1.5 MB from fe80::ab:cd", "freed <*> from <*>"},
      {"peer 10.0.0.1 (a.example.net) left, peer 10.0.0.2 () left", "peer <*> left, peer <*> left"},
      {"sha256(file) state:3 mode:fast loading...7", "sha256(file) state:<*> mode:fast loading...<*>"},
      {"用户123登录成功", "用户<*>登录成功"},
      {"\nsecond line", "second line"}};
  for (const auto& [message, mask] : cases) CHECK(masked(message) == mask);
}

TEST_CASE("any message has a short mask that is whole characters, and that fits itself") {
  Random random;
  const std::vector<std::string> pieces = {"a", "word", "7", " ", "=",  "\"",  "'", "(", ")",  "[", "]",
                                           ":", ".",    "/", "é", "用", "<*>", ",", "?", "\\", "KB"};
  for (int round = 0; round < 3000; ++round) {
    std::string message;
    for (std::size_t count = random.below(random.oneIn(20) ? 3000 : 12); count > 0; --count)
      message += pieces[random.below(pieces.size())];
    const std::string mask = masked(message);
    CAPTURE(message);
    REQUIRE(mask.size() <= 1200);
    REQUIRE(isUtf8(mask));
    REQUIRE(fitsPattern(mask, mask));
  }
}

TEST_CASE("a wildcard fits one word") {
  CHECK(fitsPattern("closed for ann.", "closed for <*>."));
  CHECK(fitsPattern("(ann) runs cpu(<*>): ok", "(<*>) runs <*>: ok"));
  CHECK_FALSE(fitsPattern("closed for <*>", "closed for ann"));
  CHECK_FALSE(fitsPattern("closed for ann again", "closed for <*>"));
  CHECK_FALSE(fitsPattern("closed for", "closed for <*>"));
}

}  // namespace
}  // namespace logmill
