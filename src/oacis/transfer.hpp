#pragma once

#include <unordered_map>
#include <unordered_set>

#include "campaign/import.hpp"
#include "oacis/findings.hpp"
#include "oacis/import.hpp"
#include "oacis/record.hpp"

namespace shoal::oacis {

template <class Value>
using IdMap = std::unordered_map<Id, Value, Id::Hash>;

/// One import: what has become of the source's records so far. Each stage needs those before it.
struct Transfer {
  struct Tally {
    std::int64_t added = 0;
    std::int64_t updated = 0;
    std::int64_t present = 0;
  };
  struct Set {
    const campaign::Executable* simulator;
    Id id;  ///< In the workspace.
    std::string parameters;
  };

  /// Calls `take` with the record's id, unless OACIS has deleted the record. If that throws an InputError,
  /// the record is listed as left out. Returns whether it was taken.
  bool attempt(std::string_view kind, const Json& record, const std::function<void(const Id&)>& take);
  /// Throws, for `attempt`, about a parent that has not been taken.
  [[noreturn]] void refuse_orphan(std::string_view parent_kind, const Id& parent) const;
  /// Lists the fields that are neither taken nor derived from others.
  void note_other_fields(std::string_view kind, const Json& record, const campaign::Keys& known);
  /// The cells for these values, with defaults for those that are missing.
  std::string cells_for(std::string_view kind, const Id& id, const campaign::Executable& executable,
                        const Json& values);

  const campaign::Executable& executable(const std::vector<campaign::Executable>& among,
                                         std::string_view kind, const Id& id) const;
  /// Relative to the source's tree.
  static std::string directory_of(const Id& source_set, const Set& set);

  campaign::Workspace& workspace;
  const Source source;
  std::map<std::string, std::vector<Json>, std::less<>> definitions;  ///< The small collections, by name.
  std::unordered_set<Id, Id::Hash> analyses;                          ///< All that the dump has.

  campaign::Catalog catalog;  ///< Once the definitions are in.
  IdMap<std::string> places;  ///< The names here of hosts and groups.
  IdMap<Set> sets;            ///< By the source's id.
  IdMap<Id> set_of_run;       ///< The source's ids.
  enum class Fate { taken, deleted, left_out };
  IdMap<Fate> fates;

  std::map<std::string, Tally> tallies;  ///< By kind.
  Findings left_out;
  Findings notes;  ///< What was taken with a change, or need not be taken.
};

class FileCopier;

void take_definitions(Transfer& transfer);
void take_filters(Transfer& transfer);
void take_runs(Transfer& transfer, FileCopier& files);
void take_analyses(Transfer& transfer, FileCopier& files);
/// What lies in the tree beside the directories of jobs.
void take_other_files(Transfer& transfer, FileCopier& files);

}  // namespace shoal::oacis
