#pragma once

#include "oacis/session.hpp"

// The commands of oacis_cli, by their names.
namespace shoal::oacis {

void show_host(Session& session);
void simulator_template(Session& session);
void analyzer_template(Session& session);
void create_simulator(Session& session);
void create_analyzer(Session& session);
void append_parameter_definition(Session& session);
void parameter_sets_template(Session& session);
void analyses_template(Session& session);
void job_parameter_template(Session& session);

void create_parameter_sets(Session& session);
void create_runs(Session& session);
void create_analyses(Session& session);

struct JobKind {
  std::string one;   ///< "run"
  std::string many;  ///< "runs"
};
enum class Verb { destroy, replace };

void destroy_parameter_sets(Session& session);
void print_status(Session& session, const JobKind& kind);
void change_by_query(Session& session, const JobKind& kind, Verb verb);
void change_by_ids(Session& session, const JobKind& kind, Verb verb);

}  // namespace shoal::oacis
