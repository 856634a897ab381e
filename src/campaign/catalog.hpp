#pragma once

#include "campaign/records.hpp"
#include "store/database.hpp"

namespace shoal::campaign {

/// All definitions of a workspace. There are few, so they live in memory and are replaced as a whole.
struct Catalog {
  static Catalog load(store::Database& database);
  void save(store::Database& database) const;

  // Each of these takes a name or an id, and throws NotFound.
  /// With an empty name, the only one.
  const Executable& simulator(std::string_view name) const;
  /// An empty `simulator` is any.
  const Executable& analyzer(std::string_view name, std::string_view simulator) const;
  const Host& host(std::string_view name) const;
  const Group& group(std::string_view name) const;
  /// A host or a group.
  const Record& destination(std::string_view name) const;

  const Executable& executable(Key key) const;
  /// A simulator's is itself.
  const Executable& simulator_of(const Executable& executable) const;
  std::vector<const Executable*> analyzers_of(const Executable& simulator) const;
  /// Null if it has been removed.
  const Record* find_destination(Key key) const;
  /// The host, or the members of the group, on which the executable may run.
  std::vector<const Host*> hosts_at(Key destination, const Executable& executable) const;

  std::vector<Executable> simulators;
  std::vector<Executable> analyzers;
  std::vector<Host> hosts;
  std::vector<Group> groups;
};

}  // namespace shoal::campaign
