#include "oacis/transfer.hpp"

#include <algorithm>

#include "campaign/cells.hpp"

namespace shoal::oacis {
namespace {

class Deleted : public InputError {
 public:
  Deleted() : InputError("deleted in OACIS, so not taken") {}
};

}  // namespace

bool Transfer::attempt(std::string_view kind, const Json& record,
                       const std::function<void(const Id&)>& take) {
  Id id;
  try {
    id = id_of(record);
    if (fates.contains(id)) {
      left_out.add(kind, "an earlier record of the dump has the same id", id);
      return false;
    }
    if (is_deleted(record)) throw Deleted();
    take(id);
    fates[id] = Fate::taken;
    return true;
  } catch (const Deleted& deleted) {
    fates[id] = Fate::deleted;
    notes.add(kind, deleted.what(), id);
  } catch (const InputError& error) {
    if (id) fates[id] = Fate::left_out;
    left_out.add(kind, error.what(), text_in(record, "_id").value_or("?"));
  }
  return false;
}

void Transfer::refuse_orphan(std::string_view parent_kind, const Id& parent) const {
  const auto fate = fates.find(parent);
  if (fate != fates.end() && fate->second == Fate::deleted) throw Deleted();
  const bool is_known = fate != fates.end() && fate->second == Fate::left_out;
  throw InputError("its {} {}", parent_kind, is_known ? "was left out" : "is not in the dump");
}

void Transfer::note_other_fields(std::string_view kind, const Json& record, const campaign::Keys& known) {
  static const campaign::Keys common{"_id",        "_type",           "created_at",
                                     "updated_at", "to_be_destroyed", "position"};
  for (const auto& [key, value] : record.object()) {
    if (!value.is_null() && std::ranges::find(known, key) == known.end() &&
        std::ranges::find(common, key) == common.end()) {
      notes.add(kind, fmt::format("taken without the field {}", key), id_of(record));
    }
  }
}

std::string Transfer::cells_for(std::string_view kind, const Id& id, const campaign::Executable& executable,
                                const Json& values) {
  std::string cells;
  for (std::size_t column = 0; const campaign::Parameter& parameter : executable.parameters) {
    const Json& value = field_of(values, parameter.key);
    if (value.is_null() && !parameter.default_value)
      throw InputError("it has no value for {}", parameter.key);
    if (value.is_null())
      notes.add(kind, fmt::format("has no value for {}, so the default stands for it", parameter.key), id);
    campaign::append_cell(cells, column++,
                          value.is_null() ? *parameter.default_value : stored_value(parameter, value));
  }
  if (!values.is_object()) return cells;
  for (const auto& [key, value] : values.object()) {
    if (std::ranges::count(executable.parameters, key, &campaign::Parameter::key) > 0) continue;
    // Sets that differ only in that value would become one, and their results would be averaged.
    if (!executable.is_analyzer()) throw InputError("{} has no parameter {}", executable.name, key);
    notes.add(kind,
              fmt::format("taken without the parameter {}, which {} no longer has", key, executable.name),
              id);
  }
  return cells;
}

const campaign::Executable& Transfer::executable(const std::vector<campaign::Executable>& among,
                                                 std::string_view kind, const Id& id) const {
  const auto found = std::ranges::find(among, id, &campaign::Record::id);
  const auto fate = fates.find(id);
  if (found == among.end() || fate == fates.end() || fate->second != Fate::taken) refuse_orphan(kind, id);
  return *found;
}

std::string Transfer::directory_of(const Id& source_set, const Set& set) {
  return set.simulator->id.text() + '/' + source_set.text();
}

}  // namespace shoal::oacis
