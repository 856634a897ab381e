#include "study/simulator_model.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "campaign/fields.hpp"
#include "campaign/id.hpp"
#include "core/json_parts.hpp"
#include "core/random.hpp"
#include "core/spelling.hpp"
#include "core/text.hpp"

namespace shoal::study {
namespace {

using Type = campaign::Parameter::Type;
using Result = decltype(Outcome::result);

constexpr auto no_ticket = std::numeric_limits<Evaluator::Ticket>::max();
constexpr std::size_t most_misfits = 10;

jobs::ResultKeys keys_of(const std::string& model) {
  if (!model.starts_with('[')) return jobs::parse_result_keys({model});
  return jobs::parse_result_keys(texts_in(Json::parse(model).array()));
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
  const std::string text(trimmed(run.at("stderr").string()));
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

/// A request's seed may be larger than a simulator can take.
std::int64_t asked_seed(std::uint64_t seed) {
  return campaign::seed_from(std::to_string(seed));
}

std::string key_of(const std::string& study, std::uint64_t number, const Json& parameters) {
  return fmt::format("{}.{:x}.{:x}", study, number, hash_bytes(parameters.dump()));
}

std::uint64_t number_in(const std::string& key) {
  return std::stoull(key.substr(key.rfind('.', key.rfind('.') - 1) + 1), nullptr, 16);
}

}  // namespace

std::string SimulatorModel::model_for(const std::vector<std::string>& result_keys) {
  return Json(result_keys).dump();
}

void SimulatorModel::MovedSeeds::note(const std::string& key, std::int64_t seed) {
  const std::string start = key.substr(0, key.rfind('.'));
  if (seed == asked_seed(number_in(key))) return;
  const std::scoped_lock lock(mutex);
  by_key[start] = seed;
}

std::int64_t SimulatorModel::run_seed(const std::string& model, const Json& config, std::uint64_t seed) {
  const std::scoped_lock lock(mutex_, moved_->mutex);
  const auto study = studies_.find(model + config.dump());
  if (study == studies_.end()) return asked_seed(seed);
  const auto moved = moved_->by_key.find(fmt::format("{}.{:x}", study->second.name, seed));
  return moved == moved_->by_key.end() ? asked_seed(seed) : moved->second;
}

std::vector<std::pair<std::uint64_t, Vector>> SimulatorModel::ordered(const std::string& model,
                                                                      const Json& config) {
  std::unique_lock lock(mutex_);
  const std::string prefix = studies_.at(model + config.dump()).name + '.';
  lock.unlock();
  std::vector<std::pair<std::uint64_t, Vector>> requests;
  for (const Json runs = runs_->ordered_runs(prefix, true); const Json& run : runs.array()) {
    Vector& numbers = requests.emplace_back(number_in(run.at("key").string()), Vector()).second;
    for (const Input& input : inputs_) {
      const std::string& key = parameters_[input.parameter].key;
      append_numbers(key, run.at("parameters").at(key), numbers);
    }
  }
  return requests;
}

void SimulatorModel::set_checking(bool is_checking) {
  const std::scoped_lock lock(mutex_);
  is_checking_ = is_checking;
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
    if (is_item ? parameters_[place].type != Type::object : !parameters_[place].is_numeric()) {
      throw InputError("its parameter {} must be {} to vary; fix it in the config instead", key,
                       is_item ? "an Object" : "a Float or an Integer");
    }
    inputs_.push_back({place, is_item ? std::optional<std::size_t>(1) : std::nullopt});
  }
}

bool SimulatorModel::is_integer(const std::string& input) const {
  const auto found = std::ranges::find(parameters_, input, &campaign::Parameter::key);
  return found != parameters_.end() && found->type == Type::integer;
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

Json::Object SimulatorModel::values_for(const Request& request, const Json& config) const {
  if (request.inputs.size() != 1 || request.inputs.front().size() != input_count_)
    throw InputError("the model takes one vector of {} numbers", input_count_);
  Json::Object values = fixed_values(config);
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
    run.emplace_back("parameters", values_for(request, request.config));
    keys = keys_of(request.model);
  } catch (const InputError& error) {
    return refuse({"InvalidInput", error.what()});
  }
  std::unique_lock lock(mutex_);
  const auto study = studies_.find(request.model + request.config.dump());
  const bool is_named = study != studies_.end() && !is_checking_;
  const std::string name =
      is_named       ? study->second.name
      : is_checking_ ? fmt::format("check{:x}", hash_bytes(runs_->description().at("identity").dump()))
                     : nameless_study_;
  std::string key =
      key_of(name, seeds_ == Seeds::of_requests ? request.seed : requests_++, run.front().second);
  run.emplace_back("key", key);
  Json::Array partners;
  for (const auto& [asked, other] : studies_) {
    if (!is_named || other.name == name) continue;
    const Json values = values_for(request, other.config);
    partners.emplace_back(
        Json::Object{{"key", key_of(other.name, request.seed, values)}, {"parameters", values}});
  }
  if (!partners.empty()) run.emplace_back("partners", std::move(partners));
  if (is_checking_) run.emplace_back("own", true);
  lock.unlock();
  if (seeds_ == Seeds::of_requests) run.emplace_back("seed", asked_seed(request.seed));

  auto answer = [keys = std::move(keys), fits = fits_, moved = moved_, key = std::move(key),
                 is_study = seeds_ == Seeds::of_requests,
                 done = std::move(done)](const SimulatorRuns::Ended& ended) {
    Outcome outcome{.result = result_of(ended.run, keys), .worker = ended.slot, .finished = Clock::now()};
    if (const Json* seed = ended.run.find("seed"); seed && is_study) moved->note(key, seed->integer());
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
  for (const Json runs = runs_->ordered_runs(study + '.', false); const Json& run : runs.array())
    moved_->note(run.at("key").string(), run.at("seed").integer());
  const std::scoped_lock lock(mutex_);
  studies_[model + config.dump()] = {std::move(study), config};
}

}  // namespace shoal::study
