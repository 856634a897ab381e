#pragma once

#include "study/logged_model.hpp"

namespace shoal::study {

/// The model, with the logged solves of the same model; with `same_model`, also if its command or files
/// have changed. Where it may have changed unseen and has no fingerprint, a logged point is solved again.
/// Says on stderr why it does that, or starts afresh.
std::unique_ptr<LoggedModel> resume(store::EvaluationLog& log, const ServedModel& model, bool same_model);

/// For the end of a study. Each run reads a simulator's files anew, so after an edit the solves are of two
/// versions. Then it throws Error, and marks them in the log, where only `same_model` finds them again.
void refuse_mixed_solves(store::EvaluationLog& log, const ServedModel& model);

}  // namespace shoal::study
