#include "input/log_name.h"

#include <catch2/catch.hpp>
#include <initializer_list>

namespace logmill {
namespace {

std::string familyAmong(std::string_view path, std::initializer_list<std::string_view> others = {}) {
  LogFamilies families;
  families.add(path, /*isEstablished=*/false);
  for (const std::string_view other : others) families.add(other, /*isEstablished=*/false);
  return families.familyOf(path);
}

TEST_CASE("a file belongs to the live log whose name it extends, whatever was added") {
  const std::string name =
      GENERATE(as<std::string>(), "app.log.1", "app.log.12.gz", "app.log-20240301", "app.log.2024-03-01T10:00:00.xz",
               "app.log_3.bz2", "app.log.old", "app.log~", "app.log.20240301-101500.tmp", "app.log.1.gz.Xq3f9a",
               "app-1.log", "app-2024-03-01.log.gz", "app.2024-03-01.0.log1709287200123.tmp", "old/app.log.2");
  CAPTURE(name);
  CHECK(familyAmong("logs/" + name, {"logs/app.log"}) == "logs/app.log");
}

TEST_CASE("another log's name is no rotation") {
  const std::string name = GENERATE(as<std::string>(), "app-errors.log", "app2.log", "error.log", "app.logs");
  CAPTURE(name);
  CHECK(familyAmong(name, {"app.log"}) == name);
}

TEST_CASE("without its live log, only a number after the extension shows a rotation") {
  CHECK(familyAmong("app.log.1") == "app.log");
  CHECK(familyAmong("app-1.log") == "app-1.log");
  CHECK(familyAmong("part-00001", {"part-00002"}) == "part-00001");
}

TEST_CASE("a rotation in a folder beside its live log's belongs to it only once that log has been read") {
  LogFamilies families;
  families.add("archive/web2/app.log.old", /*isEstablished=*/false);
  families.add("live/web2/app.log", /*isEstablished=*/false);
  CHECK(families.familyOf("archive/web2/app.log.old") == "archive/web2/app.log.old");
  for (const char* live : {"live/web1/app.log", "live/web2/app.log"}) families.add(live, /*isEstablished=*/true);
  CHECK(families.familyOf("archive/web2/app.log.old") == "live/web2/app.log");
}

TEST_CASE("a rotation adds a number or raises the last one, and changes no date") {
  CHECK(mayRotateTo("app.log", "app.log.1"));
  CHECK(mayRotateTo("app.log.9", "app.log.10.gz"));
  CHECK_FALSE(mayRotateTo("app.log.2", "app.log.1"));
  CHECK_FALSE(mayRotateTo("app.log-20240301", "app.log-20240302"));
  CHECK_FALSE(mayRotateTo("app.log.2024-03-01", "app.log.2024-03-02"));
  CHECK(isSameGeneration("app-2024-03-01.log1709287200123.tmp", "app-2024-03-01.log.gz"));
}

}  // namespace
}  // namespace logmill
