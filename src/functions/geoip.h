// Looks up the location and network of an IP address in MaxMind DB files, as GeoLite2, DB-IP and IPinfo lay them out.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "functions/transform.h"
#include "value/address.h"

namespace logmill {

inline constexpr auto kGeoIpFields = std::to_array<std::string_view>({"country", "region", "city", "asn", "org"});

// Returns the index of the name in kGeoIpFields, ignoring case.
std::optional<std::size_t> geoIpFieldNamed(std::string_view name);

// A set of databases. It is thread-safe. It throws an Error that names any file that is unreadable or damaged.
class GeoIpDatabases {
 public:
  // The attribution that a database's licence requires on a page that shows its data.
  struct Credit {
    std::string_view text;
    std::string_view url;

    auto operator<=>(const Credit&) const = default;  // NOLINT(modernize-use-nullptr): it misreads the implied 0
  };

  // With no paths, the databases in the usual folders are used, and are opened only when they are first needed.
  explicit GeoIpDatabases(std::vector<std::string> paths);
  GeoIpDatabases(const GeoIpDatabases&) = delete;
  GeoIpDatabases& operator=(const GeoIpDatabases&) = delete;
  ~GeoIpDatabases();

  [[nodiscard]] bool empty() const { return files().empty(); }

  // Returns the field's value from the first database that has one for the address, or else an empty string.
  [[nodiscard]] std::string find(std::size_t field, const Address& address) const;

  [[nodiscard]] std::set<Credit> credits() const;

 private:
  class Database;

  [[nodiscard]] const std::vector<std::unique_ptr<Database>>& files() const;

  mutable std::mutex mutex_;
  mutable std::atomic<bool> isOpen_ = false;
  mutable std::vector<std::unique_ptr<Database>> files_;
};

// Gives one of kGeoIpFields for each address. A value that is not an address gives a missing value.
Transform geoIpLookup(std::shared_ptr<const GeoIpDatabases> databases, std::size_t field);

}  // namespace logmill
