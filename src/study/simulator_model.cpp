#include "study/simulator_model.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "campaign/fields.hpp"
#include "campaign/id.hpp"
#include "core/random.hpp"
#include "core/spelling.hpp"
#include "hosts/script.hpp"

namespace shoal::study {
namespace {

using Type = campaign::Parameter::Type;
using Result = decltype(Outcome::result);

constexpr auto no_ticket = std::numeric_limits<Evaluator::Ticket>::max();
constexpr std::size_t most_misfits = 10;

jobs::ResultKeys keys_of(const std::string& model) {
  if (!model.starts_with('[')) return jobs::parse_result_keys({model});
  std::vector<std::string> texts;
  for (const Json list = Json::parse(model); const Json& text : list.array()) texts.push_back(text.string());
  return jobs::parse_result_keys(texts);
}

void append_numbers(const std::string& name, const Json& value, Vector& numbers) {
  if (value.is_array()) {
    for (const Json& item : value.array()) append_numbers(name, item, numbers);
  } else if (value.is_number() || value.is_null()) {
    numbers.push_back(value.is_null() ? NAN : value.number());
  } else if (value.is_bool()) {
    numbers.push_back(value.boolean() ? 1 : 0);
  } else {
    throw InputError("its result {} holds {:.60}, which is no number", name, value.dump());
  }
}

/// Throws InputError if the results do not fit the keys.
Vector outputs_in(const Json& results, const jobs::ResultKeys& keys) {
  Vector numbers;
  for (const jobs::ResultKey& key : keys) {
    const Json* value = results.find(key.name);
    if (!value && key.name.starts_with("r.")) value = results.find(key.name.substr(2));
    if (!value) {
      std::vector<std::string_view> names;
      for (const auto& member : results.object()) names.emplace_back(member.first);
      if (names.empty()) throw InputError("it left no result in _output.json");
      throw InputError("{}", unknown_name("result", key.name, names));
    }
    const std::size_t before = numbers.size();
    append_numbers(key.name, *value, numbers);
    if (const std::size_t count = numbers.size() - before; count != key.numbers()) {
      throw InputError("its result {0} holds {1} numbers, not {2}; name it \"{0}[{1}]\" among the outputs",
                       key.name, count, key.numbers());
    }
  }
  return numbers;
}

/// On one line, with no control characters.
std::string stderr_of(const Json& run) {
  const std::string text(hosts::trimmed(run.at("stderr").string()));
  return text.empty() ? "its stderr is empty" : "its stderr ends: " + Json(text).dump();
}

Result result_of(const Json& run, const jobs::ResultKeys& keys) {
  const std::string& status = run.at("status").string();
  if (status == "lost") return WorkerLost{run.at("error").string()};
  const std::string name = "run " + run.at("run").string();
  if (status == "failed")
    return ModelError{"ModelFailed",
                      fmt::format("{} failed: {}; {}", name, run.at("error").string(), stderr_of(run))};
  if (status == "changed")
    return WorkerLost{name + " was made by another command or version: the simulator has changed meanwhile"};
  if (status != "finished") return WorkerLost{fmt::format("{} was {}", name, status)};
  try {
    return Vectors{outputs_in(run.at("results"), keys)};
  } catch (const InputError& misfit) {
    return ModelError{"InvalidOutput", fmt::format("{}: {}", name, misfit.what())};
  }
}

}  // namespace

std::string SimulatorModel::model_for(const std::vector<std::string>& result_keys) {
  return Json(result_keys).dump();
}

std::int64_t SimulatorModel::run_seed(std::uint64_t seed) {
  return campaign::seed_from(std::to_string(seed));
}

SimulatorModel::SimulatorModel(std::shared_ptr<SimulatorRuns> runs, const std::vector<std::string>& inputs,
                               Seeds seeds)
    : runs_(std::move(runs)),
      parameters_(campaign::read_parameters(runs_->description().at("parameter_definitions").array())),
      seeds_(seeds),
      input_count_(inputs.size()),
      nameless_study_(campaign::Id::after({}).text()) {
  for (const std::string& name : inputs) {
    const std::string key = name.substr(0, name.find('['));
    const std::size_t place = campaign::place_of(parameters_, key);
    const bool is_item = key != name;
    if (is_item && !inputs_.empty() && inputs_.back().parameter == place && inputs_.back().list_size) {
      ++*inputs_.back().list_size;
      continue;
    }
    if (std::ranges::count(inputs_, place, &Input::parameter) > 0)
      throw InputError("the input {} is named twice", key);
    const Type type = parameters_[place].type;
    // A client may well send whole numbers, but a prior does not give them.
    if (is_item ? type != Type::object
                : type != Type::real && (type != Type::integer || seeds == Seeds::of_requests)) {
      throw InputError("its parameter {} must be {} to vary; fix it in the config instead", key,
                       is_item ? "an Object" : "a Float");
    }
    inputs_.push_back({place, is_item ? std::optional<std::size_t>(1) : std::nullopt});
  }
}

Json::Object SimulatorModel::fixed_values(const Json& config) const {
  const auto is_input = [this](std::size_t place) {
    return std::ranges::count(inputs_, place, &Input::parameter) > 0;
  };
  for (const auto& [key, value] : config.object()) {
    if (is_input(
            campaign::within("config", [&, &name = key] { return campaign::place_of(parameters_, name); })))
      throw InputError("config: {} is an input, and cannot be fixed too", key);
  }
  Json::Object values;
  for (std::size_t place = 0; place < parameters_.size(); ++place) {
    const campaign::Parameter& parameter = parameters_[place];
    if (is_input(place)) continue;
    const Json* given = config.find(parameter.key);
    if (!given && !parameter.default_value)
      throw InputError("its parameter {} has no default, so it must vary or be in the config", parameter.key);
    const Json value = given ? parameter.cast(*given) : *parameter.default_value;
    // The owner casts it again, and reads an Object's text as JSON.
    values.emplace_back(parameter.key,
                        parameter.type == Type::object && value.is_string() ? Json(value.dump()) : value);
  }
  return values;
}

Json::Object SimulatorModel::values_for(const Request& request) const {
  if (request.inputs.size() != 1 || request.inputs.front().size() != input_count_)
    throw InputError("the model takes one vector of {} numbers", input_count_);
  Json::Object values = fixed_values(request.config);
  auto next = request.inputs.front().begin();
  for (const auto& [place, list_size] : inputs_) {
    const Vector own(next, next + static_cast<std::ptrdiff_t>(list_size.value_or(1)));
    values.emplace_back(parameters_[place].key,
                        parameters_[place].cast(list_size ? Json(own) : Json(own.front())));
    next += std::ssize(own);
  }
  return values;
}

ModelShape SimulatorModel::shape(const std::string& model, const Json& config) {
  fixed_values(config);
  return {{input_count_}, {jobs::numbers_in(keys_of(model))}};
}

std::size_t SimulatorModel::slots() const {
  return runs_->description().at("slots").integer();
}

Evaluator::Ticket SimulatorModel::submit(Request request, Callback done) {
  const auto refuse = [&](ModelError error) {
    done({.result = std::move(error), .started = Clock::now(), .finished = Clock::now()});
    return no_ticket;
  };
  if (request.operation != Operation::evaluate)
    return refuse({"UnsupportedFeature", "a simulator offers no derivatives"});
  Json::Object run;
  jobs::ResultKeys keys;
  try {
    run.emplace_back("parameters", values_for(request));
    keys = keys_of(request.model);
  } catch (const InputError& error) {
    return refuse({"InvalidInput", error.what()});
  }
  std::unique_lock lock(mutex_);
  const auto study = studies_.find(request.model + request.config.dump());
  const std::uint64_t point = hash_bytes(run.front().second.dump());
  run.emplace_back("key",
                   fmt::format("{}.{:x}.{:x}", study == studies_.end() ? nameless_study_ : study->second,
                               seeds_ == Seeds::of_requests ? request.seed : requests_++, point));
  lock.unlock();
  if (seeds_ == Seeds::of_requests) run.emplace_back("seed", run_seed(request.seed));

  auto answer = [keys = std::move(keys), fits = fits_, is_study = seeds_ == Seeds::of_requests,
                 done = std::move(done)](const SimulatorRuns::Ended& ended) {
    Outcome outcome{.result = result_of(ended.run, keys), .worker = ended.slot, .finished = Clock::now()};
    // Outputs that have never fitted are a slip in the problem file, and no study should spend its runs on
    // that.
    const auto* error = std::get_if<ModelError>(&outcome.result);
    fits->good += std::holds_alternative<Vectors>(outcome.result) ? 1 : 0;
    if (is_study && error && error->type == "InvalidOutput" && ++fits->bad > most_misfits && fits->good == 0)
      outcome.result = WorkerLost{error->message};
    const Json* time = ended.run.find("real_time");
    outcome.started = outcome.finished - std::chrono::duration_cast<Clock::duration>(
                                             std::chrono::duration<double>(time ? time->number() : 0));
    outcome.reused = time && ended.run.at("stored").boolean();
    done(std::move(outcome));
  };
  return runs_->submit(std::move(run), request.priority, std::move(answer));
}

void SimulatorModel::cancel(Ticket ticket) {
  if (ticket != no_ticket) runs_->cancel(ticket);
}

Json::Object SimulatorModel::identity(const Json& config) const {
  Json::Object identity = runs_->description().at("identity").object();
  std::vector<std::string> inputs;
  inputs.reserve(inputs_.size());
  for (const Input& input : inputs_) inputs.push_back(parameters_[input.parameter].key);
  identity.insert(identity.end(), {{"inputs", inputs}, {"defaults", fixed_values(config)}});
  return identity;
}

void SimulatorModel::belongs_to(const std::string& model, const Json& config, std::string study) {
  const std::scoped_lock lock(mutex_);
  studies_[model + config.dump()] = std::move(study);
}

}  // namespace shoal::study
