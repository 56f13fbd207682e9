#include "format/web/access.h"

#include <catch2/catch.hpp>

#include "base/text/text.h"

namespace logmill {
namespace {

// Each head, and its CLIENT|FORWARDED FOR|HOST|IDENT|USER.
void checkHeads(const std::vector<std::pair<std::string, std::string>>& cases) {
  for (const auto& [text, expected] : cases) {
    CAPTURE(text);
    const std::optional<AccessHead> head = splitAccessHead(text);
    CHECK((head ? concat(head->client, "|", head->forwardedFor, "|", head->host, "|", head->ident, "|", head->user)
                : "none") == expected);
  }
}

TEST_CASE("a head is a client, an ident and a user") {
  checkHeads({{"192.0.2.1 - -", "192.0.2.1|||-|-"},
              {"2001:db8::1 id ann", "2001:db8::1|||id|ann"},
              {"pc.example.com - Ann Lee", "pc.example.com|||-|Ann Lee"},
              {"192.0.2.1 id Ann Lee", "192.0.2.1|||id|Ann Lee"},
              {"192.0.2.1 - \"\"", "192.0.2.1|||-|"},
              {"unix: - -", "unix:|||-|-"}});
}

TEST_CASE("of two words before the ident, the address is the client") {
  checkHeads({{"example.com:443 192.0.2.1 - ann", "192.0.2.1||example.com:443|-|ann"},
              {"192.0.2.1 example.com - ann", "192.0.2.1||example.com|-|ann"},
              {"10.0.0.5 192.0.2.1 - -", "192.0.2.1||10.0.0.5|-|-"},
              {"example.com pc.example.org - -", "pc.example.org||example.com|-|-"},
              {"a=b 192.0.2.1 - -", "192.0.2.1|||-|-"}});
}

TEST_CASE("a list in a head is whom the request was forwarded for") {
  checkHeads({{"192.0.2.1, 10.0.0.1 - -", "192.0.2.1|192.0.2.1, 10.0.0.1||-|-"},
              {"192.0.2.1,10.0.0.1 - -", "192.0.2.1|192.0.2.1,10.0.0.1||-|-"},
              {"10.0.0.2 (192.0.2.1, 10.0.0.1) - -", "10.0.0.2|192.0.2.1, 10.0.0.1||-|-"},
              {"example.com 192.0.2.1, 10.0.0.1 - -", "192.0.2.1|192.0.2.1, 10.0.0.1|example.com|-|-"}});
}

TEST_CASE("words that fit no client are no head") {
  for (const char* text : {"", "192.0.2.1", "192.0.2.1 -", "a.log:192.0.2.1 - -", "<6>192.0.2.1 - -", "{\"ip\":1} - -",
                           "one two three four five"})
    checkHeads({{text, "none"}});
}

}  // namespace
}  // namespace logmill
