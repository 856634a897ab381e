#include <algorithm>
#include <set>

#include "campaign/records.hpp"
#include "core/json_parts.hpp"

namespace shoal::campaign {

jobs::ModelCall read_model_call(const Json& definition) {
  const Fields fields(definition, {"url", "model", "inputs", "config", "seed_key", "outputs"});
  jobs::ModelCall call{.urls = fields.texts("url"),
                       .model = fields.text("model", "forward"),
                       .config = fields.members("config"),
                       .seed_key = fields.text("seed_key")};
  for (const std::string& url : call.urls) {
    if (!url.starts_with("http://")) throw InputError("url: it must begin with http://");
  }
  if (!fields.has("inputs"))
    throw InputError("inputs is missing: list the parameters that the model takes, in order");
  within("inputs", [&] {
    const std::span<const Json> inputs = fields.list("inputs");
    if (inputs.empty()) return;
    if (!inputs.front().is_array()) return call.inputs.push_back(texts_in(inputs));
    for (const Json& vector : inputs) call.inputs.push_back(texts_in(vector.array()));
  });
  call.outputs = within("outputs", [&] { return jobs::parse_result_keys(fields.texts("outputs")); });
  return call;
}

Json to_json(const jobs::ModelCall& call) {
  return Json::Object{{"url", call.urls},
                      {"model", call.model},
                      {"inputs", call.inputs.size() == 1 && !call.inputs[0].empty() ? Json(call.inputs[0])
                                                                                    : Json(call.inputs)},
                      {"config", call.config},
                      {"seed_key", text_or_null(call.seed_key)},
                      {"outputs", jobs::texts_of(call.outputs)}};
}

void check_model_call(const Executable& simulator) {
  const jobs::Program& program = simulator.program;
  const jobs::ModelCall& call = program.call.value();
  if (program.command.empty() == call.urls.empty())
    throw InputError("give either a command that starts the server, or the url of one that runs");
  if (!program.pre_process.empty() || !program.local_pre_process.empty() || program.is_mpi ||
      !simulator.reads_json) {
    throw InputError(
        "a server has no pre-process scripts, support_mpi or arguments; put what it needs into its command");
  }
  std::set<std::string> inputs;
  for (const std::vector<std::string>& keys : call.inputs) {
    for (const std::string& key : keys) {
      const Parameter& parameter = simulator.parameters[place_of(simulator.parameters, key)];
      if (!parameter.is_numeric() && parameter.type != Parameter::Type::object)
        throw InputError("the input {} must be a Float, an Integer, or an Object that holds a list", key);
      if (!inputs.insert(key).second) throw InputError("the input {} is named twice", key);
    }
  }
  if (call.config.find(call.seed_key)) throw InputError("config has the seed_key {} too", call.seed_key);
  for (const Parameter& parameter : simulator.parameters) {
    if (!inputs.contains(parameter.key) &&
        (call.config.find(parameter.key) || parameter.key == call.seed_key))
      throw InputError("the parameter {} goes into the config, which has that key already", parameter.key);
  }
  if (simulator.is_deterministic && !call.seed_key.empty())
    throw InputError("a deterministic model has no use for a seed_key");
}

}  // namespace shoal::campaign
