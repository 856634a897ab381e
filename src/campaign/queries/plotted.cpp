#include "campaign/queries/plotted.hpp"

#include <algorithm>

#include "campaign/operations.hpp"

namespace shoal::campaign {
namespace {

constexpr std::size_t listed_versions = 100;

}  // namespace

Plotted::Plotted(Workspace& workspace, const Fields& request, const std::vector<std::string>& values,
                 const std::vector<std::string>& axes)
    : view_(workspace),
      selection_(Selection::only_in(view_.snapshot(), request)),
      subjects_(view_.snapshot(), selection_.executable()),
      choice_(view_, selection_, subjects_.values(values)),
      names_(values),
      values_(choice_.columns(subjects_.values(values))),
      axes_(parameters_named(axes)),
      sets_(choice_.chosen_sets()) {
  selection_.leave_out_superseded();
  const std::vector<std::size_t> ignored = parameters_named(request.texts("ignore"));
  if (request.has("through")) slice(Id::parse(request.text("through")), ignored);
  jobs_ = choice_.chosen_jobs(sets_);
  if (selection_.executable().is_analyzer()) keep_like_the_newest_analysis();
}

Json::Object Plotted::notes() const {
  const JobSheet& sheet = choice_.jobs();
  Counts counts;
  std::vector<std::int64_t> missing(values_.size());
  std::vector<std::pair<std::int64_t, Row>> versions(sheet.versions().text_count());
  for (const Row job : jobs_) {
    ++counts[sheet.status(job)];
    if (sheet.status(job) != Status::finished) continue;
    auto& [count, example] = versions[sheet.versions().code(job)];
    ++count;
    example = job;
    for (std::size_t i = 0; i < values_.size(); ++i)
      missing[i] += std::isfinite(values_[i]->number(job)) ? 0 : 1;
  }
  std::ranges::sort(versions, std::greater{});
  Json::Array listed;
  for (const auto& [count, example] : versions) {
    if (count == 0 || listed.size() == listed_versions) break;
    listed.emplace_back(Json::Object{{"version", text_or_null(sheet.version(example))}, {"count", count}});
  }
  Json::Object by_name;
  for (std::size_t i = 0; i < values_.size(); ++i) by_name.emplace_back(names_[i], missing[i]);
  Json::Object notes = analysis_notes_;
  notes.insert(notes.end(), {{"counts", counts.to_json()}, {"missing", by_name}, {"versions", listed}});
  return notes;
}

std::vector<std::size_t> Plotted::parameters_named(const std::vector<std::string>& names) const {
  std::vector<std::size_t> places;
  for (const std::string& name : names) {
    const Subject subject = subjects_.at(name);
    if (subject.source != Subject::Source::set)
      throw InputError("{} is not a parameter of the simulator", name);
    if (std::ranges::count(places, subject.column) > 0) throw InputError("{} is named twice", name);
    places.push_back(subject.column);
  }
  return places;
}

void Plotted::slice(const Id& through, const std::vector<std::size_t>& ignored) {
  const SetSheet& sheet = choice_.sets();
  const Row centre = sheet.find(through);
  if (centre == no_row || !sheet.exists(centre))
    throw NotFound("{} has no set with the id {}", simulator().name, through.text());
  for (std::size_t i = 0; i < sheet.parameters().size(); ++i) {
    if (std::ranges::count(axes_, i) + std::ranges::count(ignored, i) == 0)
      std::erase_if(sets_, [&](Row set) { return !sheet.parameters()[i].are_same(set, centre); });
  }
}

// Analyses with other parameters of their own measure something else, and must not share a mean.
void Plotted::keep_like_the_newest_analysis() {
  const JobSheet& sheet = choice_.jobs();
  const Parameters& parameters = selection_.executable().parameters;
  const std::size_t before = jobs_.size();
  Json::Object kept;
  if (!jobs_.empty()) {
    const Row newest = *std::ranges::max_element(
        jobs_, {}, [&](Row job) { return std::pair(sheet.status(job) == Status::finished, sheet.id(job)); });
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      const Column& column = choice_.column({Subject::Source::own_parameters, i});
      std::erase_if(jobs_, [&](Row job) { return !column.are_same(job, newest); });
      kept.emplace_back(parameters[i].key, column.value(newest));
    }
  }
  analysis_notes_ = {{"analysis_parameters", kept}, {"other_analyses", before - jobs_.size()}};
}

}  // namespace shoal::campaign
