#pragma once

#include "campaign/catalog.hpp"

namespace shoal::campaign {

/// Where and how a user asked jobs to run.
struct Order {
  static constexpr int normal_priority = 1;

  /// The keys of a request that `amended` reads.
  static Keys keys();
  static bool is_given_in(const Fields& request);
  /// What holds when nothing is said.
  static Order usual(const Catalog& catalog, const Executable& executable);
  static Order load(store::Database& database, Key key);

  /// This order with what the request changes. Throws InputError unless some host can carry it out.
  Order amended(const Catalog& catalog, const Executable& executable, const Fields& request) const;
  Key save(store::Database& database, const Executable& executable) const;

  /// The hosts, enabled or not, that can carry it out.
  std::vector<const Host*> hosts(const Catalog& catalog, const Executable& executable) const;
  jobs::Resources resources_on(const Host& host, const Executable& executable) const;

  Key destination = 0;
  int priority = normal_priority;        ///< 0 goes first.
  std::optional<std::size_t> mpi_procs;  ///< If empty, the least that the host allows.
  std::optional<std::size_t> omp_threads;
  TextMap host_parameters;
  std::optional<double> time_limit;
  std::optional<std::size_t> at_once;
  std::optional<std::size_t> pack;
};

/// What a host was told. It stays as it is when definitions change, as the record of how a result was made.
struct Launch {
  static Launch load(store::Database& database, Key key);
  Key save(store::Database& database) const;

  std::string host;
  jobs::Program program;
  jobs::Resources resources;
  bool reads_json = true;
  std::size_t parameter_count = 0;  ///< More may have been appended since.
};

}  // namespace shoal::campaign
