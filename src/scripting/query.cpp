#include <algorithm>
#include <limits>

#include "campaign/results.hpp"
#include "campaign/selection.hpp"
#include "core/spelling.hpp"
#include "scripting/operations.hpp"
#include "scripting/records.hpp"
#include "scripting/selector.hpp"

namespace shoal::scripting {
namespace {

using campaign::Executable;
using campaign::Fields;
using campaign::Id;
using campaign::JobRow;
using campaign::SetRow;

constexpr std::size_t page_size = 1000;

std::optional<Json> load_if_present(RecordReader& records, const Id& id) try {
  return records.load(id.text());
} catch (const campaign::NotFound&) {
  return std::nullopt;
}

const Json& field_of(const Json& record, std::string_view name) {
  if (const Json* value = record.find(name)) return *value;
  campaign::Keys known;
  for (const auto& member : record.object()) known.emplace_back(member.first);
  throw InputError("{}", unknown_name("field", name, known));
}

/// Finds the ids of the records that a request means, in its order.
class Search {
 public:
  Search(const campaign::View& view, const Fields& request)
      : view_(view), kind_(kind_in(request)), records_(view, kind_), selector_(request.list("where")) {
    for (const std::string& text : request.texts("order")) {
      const bool descends = text.starts_with('-');
      const std::string field = text.substr(descends ? 1 : 0);
      // Ids tell apart what was made in one second.
      order_.push_back({FieldPath(field == "created_at" ? "id" : field), descends});
    }
  }

  std::vector<Id> ids() && {
    const campaign::Catalog& catalog = view_.catalog();
    const auto offer_all = [&](const auto& records) {
      for (const campaign::Record& record : records) offer(record.id);
    };
    if (const auto named = selector_.choices_for("id")) {
      for (const std::string& id : *named) offer(Id::parse(id));
    } else if (kind_ == Kind::hosts) {
      offer_all(catalog.hosts);
    } else if (kind_ == Kind::groups) {
      offer_all(catalog.groups);
    } else if (kind_ < Kind::sets) {
      offer_all(kind_ == Kind::simulators ? catalog.simulators : catalog.analyzers);
    } else {
      for (const Executable* executable : executables()) scan(*executable);
    }
    std::ranges::sort(found_, [&](const Found& one, const Found& other) { return precedes(one, other); });
    std::vector<Id> ids(found_.size());
    std::ranges::transform(found_, ids.begin(), &Found::id);
    return ids;
  }

 private:
  struct SortKey {
    FieldPath path;
    bool descends;
  };
  struct Found {
    Id id;
    Json::Array keys;
  };
  /// Gives the fields that need no whole record.
  using Shortcut = std::function<std::optional<Json>(std::string_view)>;

  bool precedes(const Found& one, const Found& other) const {
    for (std::size_t i = 0; i < order_.size(); ++i) {
      if (const auto order = compare(one.keys[i], other.keys[i]); order != 0)
        return (order < 0) != order_[i].descends;
    }
    return one.id < other.id;
  }

  void offer(const Id& id, const Shortcut& shortcut = nullptr) try {
    std::optional<Json> whole;
    const auto read = [&](std::string_view name) -> Json {
      if (std::optional<Json> value = shortcut ? shortcut(name) : std::nullopt) return std::move(*value);
      if (!whole) whole = records_.load(id.text());
      return field_of(*whole, name);
    };
    const FieldReader record = std::ref(read);
    if (!selector_.takes(record)) return;
    Found found{id};
    for (const SortKey& key : order_) found.keys.push_back(key.path.in(record));
    found_.push_back(std::move(found));
  } catch (const campaign::NotFound&) {
    return;  // It does not exist, or no longer.
  }

  bool allows(std::string_view field, const Id& id) const {
    const auto choices = selector_.choices_for(field);
    return !choices || std::ranges::count(*choices, id.text()) > 0;
  }

  /// All that conditions and order look at.
  std::vector<FieldPath> paths() const {
    std::vector<FieldPath> all = selector_.paths();
    for (const SortKey& key : order_) all.push_back(key.path);
    return all;
  }

  /// Takes the outermost keys of a field into which some path may lead. A key may hold dots itself.
  campaign::ResultReader::Filter filter_for(std::string_view field) const {
    return [field, all = paths()](const std::string& key) {
      return std::ranges::any_of(all, [&](const FieldPath& path) {
        return path.keys()[0] == field && (path.keys().size() == 1 || key.starts_with(path.keys()[1]));
      });
    };
  }

  std::vector<const Executable*> executables() const {
    const campaign::Catalog& catalog = view_.catalog();
    std::vector<const Executable*> chosen;
    for (const Executable& each : kind_ == Kind::analyses ? catalog.analyzers : catalog.simulators) {
      if (allows("simulator_id", catalog.simulator_of(each).id) &&
          (!each.is_analyzer() || allows("analyzer_id", each.id)))
        chosen.push_back(&each);
    }
    // A misspelt parameter would silently match nothing.
    if (chosen.size() == 1) {
      for (const FieldPath& path : paths()) {
        if (path.keys().size() > 1 && path.keys()[0] == "v")
          campaign::place_of(catalog.simulator_of(*chosen[0]).parameters, path.keys()[1]);
      }
    }
    return chosen;
  }

  /// The conditions that spare a pass over everything.
  Json narrowing_for(const Executable& simulator) const {
    Json::Object request;
    if (kind_ == Kind::sets) return request;
    if (auto sets = selector_.choices_for("parameter_set_id")) {
      std::erase_if(*sets, [&](const std::string& set) {
        return !view_.database().integer("SELECT 1 FROM sets WHERE simulator = ? AND id = ?",
                                         {simulator.key, set});
      });
      request.emplace_back("sets", *sets);
    }
    request.emplace_back("status", selector_.choices_for("status"));
    return request;
  }

  void scan(const Executable& executable) {
    const Executable& simulator = view_.catalog().simulator_of(executable);
    const Json narrowing = narrowing_for(simulator);
    const campaign::Selection selection(view_, executable, Fields(narrowing, {"sets", "status"}));
    const auto takes = filter_for("v");
    std::vector<bool> is_read;
    is_read.reserve(simulator.parameters.size());
    for (const campaign::Parameter& each : simulator.parameters) is_read.push_back(takes(each.key));
    const auto of_set = [&](const SetRow& set, std::string_view name) -> std::optional<Json> {
      if (name == "v") return campaign::named_values(simulator.parameters, set.parameters, is_read);
      if (name == "simulator_id") return simulator.id.text();
      if (name == (kind_ == Kind::sets ? "id" : "parameter_set_id")) return set.id.text();
      return std::nullopt;
    };
    if (kind_ == Kind::sets) {
      return selection.for_each_set([&](const SetRow& set) {
        offer(set.id, [&](std::string_view name) { return of_set(set, name); });
        return true;
      });
    }
    campaign::ResultReader results(view_.database(), executable.key, filter_for("result"));
    selection.for_each(campaign::Selection::Detail::brief, [&](const SetRow& set, const JobRow& job) {
      const auto of_job = [&](std::string_view name) -> std::optional<Json> {
        if (name == "id") return std::string(job.text(JobRow::id));
        if (name == "status") return std::string(campaign::name_of(job.status()));
        if (name == "seed" && job.has(JobRow::seed)) return job.integer(JobRow::seed);
        if (name == "analyzer_id" && executable.is_analyzer()) return executable.id.text();
        if (name != "result") return of_set(set, name);
        if (!job.has(JobRow::result)) return Json();
        return results.read(job.text(JobRow::result));
      };
      offer(Id::stored(job.text(JobRow::id)), std::ref(of_job));
      return true;
    });
  }

  const campaign::View& view_;
  const Kind kind_;
  RecordReader records_;
  const Selector selector_;
  std::vector<SortKey> order_;
  std::vector<Found> found_;
};

}  // namespace

// The ids of later pages come with the first, so that a loop may change or erase what it visits.
Json query_records(campaign::Workspace& workspace, const Json& request) {
  const Fields fields(request, {"kind", "where", "order", "skip", "limit", "count", "ids"});
  const campaign::Snapshot view(workspace);
  std::vector<Id> all;
  for (const std::string& id : fields.texts("ids")) all.push_back(Id::parse(id));
  if (!fields.has("ids")) all = Search(view, fields).ids();

  constexpr std::size_t endless = std::numeric_limits<std::int64_t>::max();
  auto chosen = std::span(all).subspan(std::min(all.size(), fields.count("skip", 0, endless).value_or(0)));
  chosen = chosen.first(std::min(chosen.size(), fields.count("limit", 0, endless).value_or(endless)));
  if (fields.flag("count")) return Json::Object{{"count", chosen.size()}};

  RecordReader records(view, kind_in(fields));
  Json::Array items, more;
  for (const Id& id : chosen) {
    if (items.size() == page_size) {
      more.emplace_back(id.text());
    } else if (std::optional<Json> record = load_if_present(records, id)) {
      items.push_back(std::move(*record));
    }
  }
  Json::Object reply;
  reply.emplace_back("items", std::move(items));
  reply.emplace_back("more", std::move(more));
  return reply;
}

}  // namespace shoal::scripting
